import { KeywrightError } from '@keywright/core'
import { driverHosts } from '../orms/index.js'
import { resolveModule } from '../project/modules.js'
import type { Project } from '../project/project.js'
import type { DriverPackage, DriverSession } from './driver.js'

/** A driver that the project lists comes before one that is merely installed. */
export function chooseDriver<Target>(
  project: Project,
  drivers: readonly DriverPackage<Target>[],
): (target: Target) => Promise<DriverSession> {
  const packageOf = (driver: DriverPackage<Target>): string => driver.module.replace(/\/promise$/, '')
  const hostsOf = ({ module, through = [] }: DriverPackage<Target>): string[] => [
    ...through,
    ...driverHosts(module),
  ]
  const listed = drivers.filter((driver) =>
    [packageOf(driver), ...hostsOf(driver)].some((name) => project.dependencies.has(name)),
  )
  const openers = [...new Set([...listed, ...drivers])].flatMap((driver) => {
    const path = resolveModule(project, driver.module, hostsOf(driver))
    return path === undefined ? [] : (target: Target): Promise<DriverSession> => driver.open(path, target)
  })
  if (openers.length > 0) {
    return openers.reduce(
      (first, next) => (target) =>
        first(target).catch((error: unknown) => (lacksAddon(error) ? next(target) : Promise.reject(error))),
    )
  }
  throw new KeywrightError(
    'NOT_CONNECTED',
    `The project has no driver for this database. Install ${drivers.map(packageOf).join(' or ')}.`,
  )
}

/** An install without scripts leaves a native driver unbuilt, and another may serve. */
function lacksAddon(error: unknown): boolean {
  return String(error).includes('Could not locate the bindings file')
}
