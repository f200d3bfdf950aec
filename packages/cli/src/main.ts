import { runProgram } from './program.js'

// A reader that leaves early, such as `head`, must not stop a migration halfway.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {})

void runProgram(process.argv.slice(2))
