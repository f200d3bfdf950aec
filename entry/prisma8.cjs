module.exports = require('@keywright/prisma8')
