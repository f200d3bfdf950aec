module.exports = require('@keywright/typeorm')
