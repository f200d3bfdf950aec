export * from '@keywright/prisma8'
