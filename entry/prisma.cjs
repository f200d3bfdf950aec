module.exports = require('@keywright/prisma')
