// A polymorphic reference has a discriminator beside it: a column that says which table each row refers to.

import type { Column, Place } from '../../catalog/model.js'
import { isArray } from '../../catalog/types.js'
import { readColumnName } from './column-names.js'
import { contentOf } from './holders.js'
import { wordsOf } from './words.js'

const KIND = /^(type|kind|class|model|table|entity)(id|name|code)?$/
/** Stems that could stand for any table. */
const ANYTHING =
  /^(entity|object|obj|record|row|item|target|subject|resource|model|related|source|foreign|reference|content|)$/
const KIND_OF_ANYTHING =
  /^(entity|object|record|item|target|subject|resource|model|content|table|ref|reference)?(type|kind|class|model|table|entity|tablename|modelname|entityname|classname)(id)?$/

/** `owner_type` beside `owner_id`, `table_name` beside `record_id`, or `content_type_id` beside `object_id`. */
export function discriminatorOf({ table, column }: Place): Column | undefined {
  const stem = readColumnName(column.name).stem.join('')
  if (KIND.test(wordsOf(column.name).slice(-2).join('')) && stem !== 'entity' && stem !== 'model')
    return undefined
  const others = table.columns.filter((other) => other !== column && couldDiscriminate(other))
  const paired = others.find((other) => {
    const name = plain(other)
    return stem !== '' && name.startsWith(stem) && KIND.test(name.slice(stem.length))
  })
  if (paired || !ANYTHING.test(stem) || plain(column) === 'id') return paired
  return others.find((other) => KIND_OF_ANYTHING.test(plain(other)) || plain(other) === stem)
}

/** Columns such as `share_type`, whose values may turn out to tell the rows of a reference apart. */
export function kindColumnsOf({ table, column }: Place): Column[] {
  return table.columns.filter(
    (other) => other !== column && couldDiscriminate(other) && /(type|kind)(id)?$/.test(plain(other)),
  )
}

function couldDiscriminate(column: Column): boolean {
  const isEnum = /^enum\(/i.test(column.type)
  return isEnum || (!isArray(column) && ['text', 'number', 'unknown', 'uuid'].includes(contentOf(column)))
}

function plain({ name }: Column): string {
  return wordsOf(name).join('')
}
