export * from '@keywright/core'
