export * from '@keywright/offline'
