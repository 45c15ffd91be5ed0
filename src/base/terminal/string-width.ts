// Built into a file of its own, since Node 20 cannot require an ES module from one of Yarn's zip files.
export { default as stringWidth } from 'string-width'
