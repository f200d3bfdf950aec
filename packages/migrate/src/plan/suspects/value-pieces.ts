// Finds the pieces of a value that could be keys: the value itself, the elements of a list, the leaves of
// JSON, and UUIDs anywhere in text. The value may be cut short, so JSON is scanned and not parsed.

export interface ValuePiece {
  readonly text: string
  /** In JSON: the property that holds it. `{"user": {"id": 1}}` gives `user_id`. */
  readonly property?: string | undefined
  /** Whether it is one word of a longer text, and so may be chance. */
  readonly isWord?: boolean
}

export const UUID: RegExp = /[0-9a-f]{8}-?[0-9a-f]{4}-?[0-9a-f]{4}-?[0-9a-f]{4}-?[0-9a-f]{12}/i
const UUIDS = new RegExp(`(?<![0-9a-f])${UUID.source}(?![0-9a-f])`, 'gi')
const JSON_PIECE = /"((?:[^"\\]|\\.)*)"(\s*:)?|[{}[\]]|[^\s",:{}[\]]+/gs
const WORD = /[\p{L}\p{N}_.@-]+/gu

/** Whether text has the shape of a generated key, which no other text equals by chance. */
export function isLongKey(text: string): boolean {
  return /^\S{16,}$/.test(text)
}

export function piecesOf(value: string): ValuePiece[] {
  const text = value.trim()
  const uuids = (text.match(UUIDS) ?? []).map((uuid) => ({ text: uuid }))
  const pieces = /^[[{"]/.test(text) ? leavesOf(text) : [{ text }]
  const words = pieces.flatMap((piece) =>
    (piece.text.match(WORD) ?? [])
      .filter((word) => word !== piece.text)
      .map((word) => ({ ...piece, text: word, isWord: true })),
  )
  return [...pieces, ...uuids, ...words]
}

/** PostgreSQL's arrays read as JSON without properties. */
function leavesOf(json: string): ValuePiece[] {
  const leaves: ValuePiece[] = []
  const outer: (string | undefined)[] = []
  let property: string | undefined
  for (const [piece, string, colon] of json.matchAll(JSON_PIECE)) {
    const text = string?.replace(/\\(["\\/])/g, '$1') ?? piece
    if (piece === '{' || piece === '[') outer.push(property)
    else if (piece === '}' || piece === ']') property = outer.pop()
    else if (colon) {
      // An object may be keyed by ids.
      const parent = outer.at(-1)
      leaves.push({ text, property: parent })
      property = /^(id|pk)$/i.test(text) && parent !== undefined ? `${parent}_id` : text
    } else leaves.push({ text, property })
  }
  return leaves
}
