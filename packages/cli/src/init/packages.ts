// Installs what the code that `init` writes will import, with the package manager that the project uses.
import { spawnSync } from 'node:child_process'
import { packageManager } from '../project/package-manager.js'
import type { Project } from '../project/project.js'
import { type ConfirmOptions, canConfirm, confirm } from '../terminal/confirm.js'
import { refusal } from '../terminal/refusal.js'

/** The command that adds a dependency. */
export function installCommand(project: Project): string {
  const manager = packageManager(project)
  return manager === 'npm' ? 'npm install' : `${manager} add`
}

/** Asks first. A dry run, or a run with nobody to ask, is refused with the command. */
export async function install(
  project: Project,
  packages: readonly string[],
  options: ConfirmOptions & { readonly dryRun?: boolean },
): Promise<void> {
  if (packages.length === 0) return
  const command = `${installCommand(project)} ${packages.join(' ')}`
  const byHand = `Run "${command}" in ${project.root}, and then init again.`
  if (options.dryRun || !canConfirm(options))
    throw refusal(
      `Keywright needs a driver that the project lacks. ${byHand} With --yes, init runs it for you.`,
    )
  await confirm(`Keywright needs a driver that the project lacks. Run "${command}"?`, options)
  // On Windows the package managers are shell scripts. Standard output is kept for the result.
  const { status } = spawnSync(command, { cwd: project.root, shell: true, stdio: ['ignore', 2, 2] })
  if (status !== 0) throw refusal(`The install failed, and no code was edited. ${byHand}`)
}
