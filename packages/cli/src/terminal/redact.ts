/** Hides the passwords of any URLs in a message, also where they were typed without encoding. */
export function redact(text: string): string {
  return text
    .replace(/(:\/\/[^\s:/]*:)[^\n]*@/g, '$1***@')
    .replace(/\b(\w*(?:password|pwd|token)=)[^\s&;'"]+/gi, '$1***')
}
