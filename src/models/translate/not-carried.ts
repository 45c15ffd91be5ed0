/** Something in a request could decide the answer, and the candidate cannot be given it. `what` completes "It has". */
export class NotCarried extends Error {
  constructor(what: string) {
    super(what)
    this.name = 'NotCarried'
  }
}
