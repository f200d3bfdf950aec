module.exports = require('@keywright/drizzle')
