import {
  columnOf,
  label,
  type TableChange,
  type TreeNode,
  unrenamedTables,
} from '@keywright/migrate/internal'
import { columns, counted } from '../../terminal/columns.js'
import type { Colors } from '../../terminal/terminal.js'
import type { Summary } from './summary.js'

interface Branch {
  readonly node: TreeNode
  /** The lines that lead to it from the table that it refers to. */
  readonly lead: string
}

/** Each table under the one that it refers to, with its columns' types and the rows that are rewritten. */
export function treeLines({ plan, impact }: Summary, colors: Colors): string[] {
  const changes = new Map(unrenamedTables(plan).map((change) => [label(change.before), change]))
  const digitsOf = (rows: number): number => rows.toLocaleString('en-US').length
  const mostDigits = Math.max(0, ...impact.rewritten.map(({ rows }) => digitsOf(rows)))
  const aligned = (rows: number): string => ' '.repeat(mostDigits - digitsOf(rows)) + counted(rows, 'row')
  const rowsOf = new Map(impact.rewritten.map(({ table, rows }) => [table, aligned(rows)]))
  const branches = plan.tree.flatMap((node) => [{ node, lead: '' }, ...branchesUnder(node, '')])
  const inTree = new Set(branches.map(({ node }) => label(node.table)))
  const rows = branches.map(({ node, lead }) => {
    const table = label(node.table)
    return [lead + nameOf(node), typesOf(node, changes.get(table)), rowsOf.get(table) ?? '']
  })
  const others = [...rowsOf].filter(([table]) => !inTree.has(table))
  const copied = others.map(([table, count]) => [table, changes.has(table) ? '' : 'copied as it is', count])
  return columns([...rows, ...copied]).map((line, at) => (at < rows.length ? line : colors.dim(line)))
}

function branchesUnder({ children }: TreeNode, indent: string): Branch[] {
  return children.flatMap((node, at) => {
    const [branch, below] = at === children.length - 1 ? ['└─ ', '   '] : ['├─ ', '│  ']
    return [{ node, lead: indent + branch }, ...branchesUnder(node, indent + below)]
  })
}

function nameOf({ table, columns, where, declared }: TreeNode): string {
  return `${label(table)} (${columns.join(', ')})${where ? ` ${where}` : ''}${declared ? ', no constraint' : ''}`
}

/** As in `integer → uuid`. */
function typesOf(node: TreeNode, change: TableChange | undefined): string {
  const parts = node.columns.flatMap((name) => {
    const [before, after] = [change?.before, change?.after].map((table) => table && columnOf(table, name))
    if (!after || before?.type === after.type) return []
    if (!before) return `new ${name} ${after.type}`
    return `${node.columns.length > 1 ? `${name} ` : ''}${before.type} → ${after.type}`
  })
  return parts.join(', ')
}
