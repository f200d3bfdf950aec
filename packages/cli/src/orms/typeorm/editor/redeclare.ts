// Entities often take their key from one base class. Where only some of them change, each declares the key again,
// and the adapter lets that declaration replace the inherited one.
import type { DialectName } from '@keywright/sql/internal'
import { as, findAll, type Node } from '../../../source/syntax.js'
import { propertiesOf } from '../../../source/values.js'
import type { ColumnEdit } from '../../orm.js'
import type { Entity, EntityColumn } from '../schema.js'
import { propertyType } from './column-code.js'
import { makesKey } from './key-makers.js'

/** A column together with the base class that declares it. */
export interface Inherited {
  readonly holder: Entity
  readonly column: EntityColumn
}

const PRIMITIVE = /\b(number|string|bigint)\b/

function annotationOf({ holder, column }: Inherited): string {
  const annotation = as(column.node, 'ClassProperty')?.typeAnnotation
  return annotation ? holder.file.textOf(annotation).replace(/^:\s*/, '') : ''
}

/** Whether the property keeps its JavaScript type. A subclass cannot give it another. */
export function keepsType(inherited: Inherited, edit: ColumnEdit, dialect: DialectName): boolean {
  const before = { ...edit, column: edit.previous ?? edit.column, strategy: undefined }
  const type = PRIMITIVE.exec(annotationOf(inherited))?.[0] ?? propertyType(before, dialect)
  return type === propertyType(edit, dialect)
}

/** Whether a declaration in the entity itself does all that an edit of the base class would. */
export function canRedeclare(
  { kin = [] }: Entity,
  inherited: Inherited,
  edit: ColumnEdit,
  dialect: DialectName,
): boolean {
  const { property, options } = inherited.column
  // The entity's file may lack a name that the options use.
  const usesNames = ({ value }: { readonly value: Node }): boolean =>
    value.type === 'Identifier' || findAll(value, 'Identifier').length > 0
  return (
    edit.role !== 'plain' &&
    keepsType(inherited, edit, dialect) &&
    !propertiesOf(options).some(usesNames) &&
    !(edit.role === 'key' && kin.some((other) => makesKey(other, property)))
  )
}

/** The inherited property's type, in words that the entity's file knows. */
export function inheritedType({ file, class: node }: Entity, inherited: Inherited): string {
  const written = annotationOf(inherited)
  if (/^(number|string)( \| null)?$/.test(written)) return written
  const typeArguments = node?.superTypeParameters as Node | undefined
  const parent = file.textOf(node?.superClass as Node) + (typeArguments ? file.textOf(typeArguments) : '')
  return `${parent}[${file.quote(inherited.column.property)}]`
}
