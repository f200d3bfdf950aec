type Placeholders<Template extends string> = Template extends `${string}{${infer Field}}${infer Rest}`
  ? Field | Placeholders<Rest>
  : never

type FieldNameOf<Field> = Field extends `${infer Name}:${string}` ? Name : Field

type ByKind<Field, Text, Padded, Time> = Field extends `${string}:0${string}`
  ? Padded
  : Field extends `${string}:${string}`
    ? Time
    : Text

type FieldsOfTemplate<Template extends string, Text, Padded, Time> = string extends Template
  ? Record<string, Text | Padded | Time>
  : {
      readonly [Field in Placeholders<Template> as FieldNameOf<Field> & string]: ByKind<
        Field,
        Text,
        Padded,
        Time
      >
    }

type Scalar = string | number | bigint

/** The fields that a template reads from a row. */
export type TemplateInput<Template extends string> = FieldsOfTemplate<Template, Scalar, Scalar, Date>

/** The fields that a key gives back. A padded number is a bigint only if a number cannot hold it. */
export type TemplateOutput<Template extends string> = FieldsOfTemplate<
  Template,
  string,
  number | bigint,
  Date
>

/** The fields apart from the time. */
export type BucketInput<Template extends string> = {
  readonly [Name in keyof TemplateInput<Template> as TemplateInput<Template>[Name] extends Date
    ? never
    : Name]: TemplateInput<Template>[Name]
}
