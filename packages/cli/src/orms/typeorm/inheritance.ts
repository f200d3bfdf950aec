import type { SourceFile } from '../../source/source-file.js'
import { classesOf, type Entity, entitiesOf } from './entities.js'

/** The entities of these files, each with the classes that it extends and the `@ChildEntity` classes in its table. */
export function entitiesWithKin(files: readonly SourceFile[]): Entity[] {
  const classes = files.flatMap(classesOf)
  const ancestorsOf = (entity: Entity, seen: readonly Entity[] = []): Entity[] => {
    const named = classes.filter(
      (other) => other.entityName === entity.parent && other.class !== entity.class,
    )
    const parent = named.length === 1 ? named[0] : named.find(({ file }) => file === entity.file)
    return parent && !seen.includes(parent) ? [parent, ...ancestorsOf(parent, [...seen, parent])] : []
  }
  const children = classes.filter(({ isChild }) => isChild)
  return files.flatMap(entitiesOf).map((entity) => ({
    ...entity,
    kin: [
      ...ancestorsOf(entity),
      ...children.filter((child) => ancestorsOf(child).some((other) => other.class === entity.class)),
    ],
  }))
}
