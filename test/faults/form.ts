/** A size for the short form, which CI runs, and one for the full form. */
export const sized = <T>(short: T, full: T): T =>
  process.env.KEYWRIGHT_TEST_FAULTS === 'short' ? short : full
