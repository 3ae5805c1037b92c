/** Drops outdated replies, since a relay may hold a reply back until after the reply to a later call. */
export class Order {
  private made = 0;
  private taken = 0;

  /** Notes a call, and returns a function that says whether to use its reply. It says yes only once, and never after a later call's reply. */
  next(): () => boolean {
    const turn = ++this.made;
    return () => {
      if (turn <= this.taken) return false;
      this.taken = turn;
      return true;
    };
  }
}
