export * from '@keywright/prisma'
