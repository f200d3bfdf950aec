// Does what a reader does with a page's blocks, and compares what the page shows with what happens.
//
// - `sh`: each line is typed.
// - `ts` that names a file: it is saved, and run if output follows it.
// - `text`: an excerpt of what the block before it printed. `…` stands for any text within a line.
// - `diff`: each `-` line is replaced by the `+` line after it, if there is one.
import { expect } from 'vitest'
import { tool } from '../packaging/project.ts'
import { type Block, linesOf, missingFrom } from './blocks.ts'
import { APPS, type Shop } from './shop/shop.ts'

async function typeLine(shop: Shop, line: string): Promise<string> {
  const command = line.replace(/ # .*/, '')
  // The shop has the tarball of this checkout installed already.
  if (command === 'npm install keywright') return ''
  if (command === 'npm run migrate') return shop.migrate().then(() => '')
  const variable = /^export (\w+)=/.exec(command)?.[1]
  if (variable) {
    shop.variables[variable] = await shop.type(`${command}; printf %s "$${variable}"`)
    return ''
  }
  // Doctor ends with 1 when it finds something.
  if (command === 'npx keywright doctor') return shop.type(`${command}; test $? = 1`)
  return shop.type(command)
}

async function typeBlock(shop: Shop, { code }: Block): Promise<string> {
  let printed = ''
  for (const line of linesOf(code)) printed += await typeLine(shop, line)
  return printed
}

/** A page's scripts leave their connections and servers open, as an application does. */
async function saveScript(shop: Shop, { file, code }: Block, isRun: boolean): Promise<string> {
  const script = APPS[shop.orm].translate(code).replace(/\b3000\b/g, shop.port)
  shop.project.write(file!, isRun ? `${script}\nprocess.exit()\n` : script)
  // Types are checked now, as a later change on the page may alter them.
  await shop.project.run([tool('tsc')])
  if (!isRun) return ''
  const printed = await shop.type(`npx tsx ${file}`)
  shop.project.write(file!, '')
  return printed
}

function applyDiff(shop: Shop, { code }: Block): void {
  for (const part of code.split(/^--- /m).slice(1)) {
    const file = part.split('\n')[0]!
    for (const [, old, next = ''] of part.matchAll(/^-(.*)(?:\n\+(.*))?/gm)) {
      expect(shop.read(file)).toContain(old)
      shop.project.write(file, shop.read(file).replaceAll(old!, next))
    }
  }
}

export async function follow(shop: Shop, blocks: readonly Block[]): Promise<void> {
  let printed = ''
  for (const [at, block] of blocks.entries()) {
    if (block.language === 'sh') {
      printed = await typeBlock(shop, block)
    } else if (block.language === 'ts' && block.file) {
      printed = await saveScript(shop, block, blocks[at + 1]?.language === 'text')
    } else if (block.language === 'diff') {
      applyDiff(shop, block)
    } else if (block.language === 'text') {
      const message = `Line ${block.line} of the page shows what this output lacks:\n${printed}`
      expect.soft(missingFrom(printed, block.code), message).toEqual([])
    } else {
      throw new Error(`Nothing tests the ${block.language} block at line ${block.line} of the page.`)
    }
  }
}
