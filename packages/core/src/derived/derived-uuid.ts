import { sha1 } from '@noble/hashes/legacy.js'
import { sha256 } from '@noble/hashes/sha2.js'
import { bytesToHex, hexToBytes, utf8ToBytes } from '@noble/hashes/utils.js'
import { define } from '../define.js'
import { checkOptions, choiceOption, invalidOption } from '../options.js'
import type { Strategy } from '../strategy.js'
import { hyphenate, parseUuid, UUID } from '../uuid/text.js'
import { fieldText, needsRow, parseTemplate, type TemplateValues } from './template.js'
import type { TemplateInput } from './template-types.js'

export interface DerivedUuidOptions {
  /** A UUID of your own that sets these keys apart from all others. Never change it once keys exist. */
  readonly namespace: string
  /** 5 (SHA-1, the default), which most languages can compute too, or 8 (SHA-256). */
  readonly version?: 5 | 8 | undefined
}

export interface DerivedUuid<Template extends string = string> extends Strategy<string> {
  /** The key of a row. Throws `INVALID_KEY` if a field is missing. */
  of(row: TemplateInput<Template>): string
}

function namespaceOf(namespace: unknown): Uint8Array {
  try {
    return hexToBytes(parseUuid(namespace).replaceAll('-', ''))
  } catch {
    throw invalidOption('derivedUuid() needs a namespace: any UUID, which must then stay the same.')
  }
}

/** Name-based UUIDs (RFC 9562) of a natural key, whose name is the filled template. */
export function derivedUuid<const Template extends string>(
  template: Template,
  options: DerivedUuidOptions,
): DerivedUuid<Template> {
  const { head, fields } = parseTemplate(template)
  checkOptions('derivedUuid', options ?? {}, ['namespace', 'version'])
  const namespace = namespaceOf(options?.namespace)
  const version = choiceOption('derivedUuid', 'version', options.version ?? 5, [5, 8])
  const hash = version === 5 ? sha1 : sha256

  function of(row: TemplateValues): string {
    // Only what would blur the end of a field is escaped, so that most names are as another system would write them.
    const name = fields.reduce((text, field, index) => {
      const value = fieldText(field, row)
      if (field.kind !== 'text' || index === fields.length - 1) return text + value + field.after
      const separator = field.after.charAt(0)
      return text + value.replaceAll('\\', '\\\\').replaceAll(separator, `\\${separator}`) + field.after
    }, head)
    const bytes = hash.create().update(namespace).update(utf8ToBytes(name)).digest().subarray(0, 16)
    bytes[6] = ((bytes[6] as number) & 0x0f) | (version << 4)
    bytes[8] = ((bytes[8] as number) & 0x3f) | 0x80
    return hyphenate(bytesToHex(bytes))
  }

  const source = { kind: 'derived', fields: fields.map((field) => field.name), of } as const
  return define(
    'derivedUuid',
    { ...UUID, source },
    { next: needsRow, format: parseUuid, parse: parseUuid, of },
  )
}
