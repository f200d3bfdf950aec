/** `T`, at a place from which TypeScript must not infer it. The built-in `NoInfer` would need TypeScript 5.4. */
export type NotInferred<T> = [T][T extends unknown ? 0 : never]
