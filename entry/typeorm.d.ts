export * from '@keywright/typeorm'
