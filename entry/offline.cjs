module.exports = require('@keywright/offline')
