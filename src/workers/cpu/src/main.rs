//! The CPU engine's worker. It works in slices, and hears the page between them.

mod queue;

use std::cell::RefCell;
use std::rc::Rc;

use threadlens_protocol::{Envelope, Slicer};

use self::queue::Queue;

fn main() {
    console_error_panic_hook::set_once();
    let queue = Rc::new(RefCell::new(Queue::default()));
    let working = queue.clone();
    let slicer = Slicer::new(move || working.borrow_mut().work());
    Envelope::serve(move |call| {
        queue.borrow_mut().accept(call);
        slicer.wake();
    });
}
