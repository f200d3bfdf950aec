// What a database remembers of its failovers and restores, and how that changes when its server shows other marks.
import { TIMELINE } from '../../dialect/history-marks.js'
import { MOST_AHEAD_MS } from '../window.js'

/** The values of a server's history marks, by name. */
export type MarkValues = Readonly<Record<string, string>>

export interface HistoryRecord {
  readonly marks: MarkValues
  /** How many changes of history there have been, including those that were themselves lost. */
  readonly generation: number
  /** When the last was noticed, by the database's clock. */
  readonly changedAtMs: number
  /** How many have followed each other closely. */
  readonly streak: number
  /** Lost node leases may reach up to this time, so no new one starts earlier. */
  readonly floorMs: number
  /** The generation in which "keywright advance" last ran. */
  readonly advanced: number
}

export const NO_CHANGES: HistoryRecord = {
  marks: {},
  generation: 0,
  changedAtMs: 0,
  streak: 0,
  floorMs: 0,
  advanced: 0,
}

const STREAK_GAP_MS = 3_600_000
const LONGEST_STREAK = 5
/** A lost history that is this far back has left no window that the clock has not passed. */
const MOST_LIVE_HISTORIES = 3

/** Whether changes come so often that two servers must be taking writes in turn. */
export function isFlapping(record: HistoryRecord): boolean {
  return record.streak > LONGEST_STREAK
}

/** Whether two records are of the same history, though one may say more about it. */
export function isSameHistory(first: HistoryRecord, second: HistoryRecord): boolean {
  return first.generation === second.generation && first.changedAtMs === second.changedAtMs
}

/**
 * The record that should be stored, which is `stored` itself if that is right. `remembered` is the last that this
 * process saw: if the database has forgotten it, the skips that were made under it are lost too.
 */
export function nextRecord(
  stored: HistoryRecord,
  remembered: HistoryRecord,
  marks: MarkValues,
  nowMs: number,
): HistoryRecord {
  const isForgotten = remembered.generation >= stored.generation && !isSameHistory(remembered, stored)
  const generation = Math.max(
    stored.generation + changesBetween(stored.marks, marks),
    isForgotten ? remembered.generation + 1 : 0,
  )
  if (generation === stored.generation) {
    const addsMarks = Object.keys(marks).some((name) => !(name in stored.marks))
    return addsMarks ? { ...stored, marks: { ...stored.marks, ...marks } } : stored
  }
  const streak = nowMs - stored.changedAtMs < STREAK_GAP_MS ? stored.streak + 1 : 1
  const next = { ...stored, marks, generation, changedAtMs: nowMs, streak }
  // No window ends more than MOST_AHEAD_MS after the clock or the floor, and each lost history had its own floor.
  const lostHistories = Math.min(generation - stored.generation, MOST_LIVE_HISTORIES)
  const floorMs = isFlapping(next)
    ? Math.max(stored.floorMs, nowMs + MOST_AHEAD_MS)
    : Math.max(stored.floorMs, nowMs) + lostHistories * MOST_AHEAD_MS
  return { ...next, floorMs }
}

/** Roles may be able to read different marks, so only those that both sides have can tell of a change. */
function changesBetween(before: MarkValues, after: MarkValues): number {
  const changed = Object.keys(after).filter((name) => name in before && before[name] !== after[name])
  if (changed.length === 0) return 0
  if (changed.length > 1 || changed[0] !== TIMELINE) return 1
  const timelineOf = (marks: MarkValues): number => Number.parseInt(marks[TIMELINE] as string, 16)
  return Math.max(1, timelineOf(after) - timelineOf(before))
}
