//! Runs each `#[declare]` function once.

use std::any::Any;
use std::cell::RefCell;
use std::collections::HashMap;
use std::panic;
use std::rc::Rc;

use argosmith_model::{Fleet, Origin, Owner};
use argosmith_rules::{During, Panic, Stage};

/// A `#[declare]` function.
#[doc(hidden)]
pub struct Function {
    pub module: &'static str,
    pub name: &'static str,
    pub origin: Origin,
    pub declare: fn(&mut Fleet, Origin),
}

/// Puts a function on the list without anyone keeping one.
pub struct Registered(pub &'static Function);

inventory::collect!(Registered);

/// A file and a line, if they are known.
type Place = Option<(String, u32)>;

thread_local! {
    static RESULTS: RefCell<HashMap<*const Function, Rc<dyn Any>>> = RefCell::default();
    /// The functions that have started and not returned, outermost first.
    static RUNNING: RefCell<Vec<&'static Function>> = RefCell::default();
    /// Where the last panic was, and its message.
    static PANIC: RefCell<(Place, Option<String>)> = RefCell::default();
}

/// What unwinds when a function is called while it is running: the functions in the cycle.
struct Cycle(Vec<&'static Function>);

/// The result of `body`, which runs only the first time.
pub fn once<T: Clone + 'static>(function: &'static Function, body: fn() -> T) -> T {
    if let Some(result) = earlier_result(function)
        .as_deref()
        .and_then(<dyn Any>::downcast_ref::<T>)
    {
        return result.clone();
    }
    enter(function);
    let result = body();
    leave(function, Rc::new(result.clone()));
    result
}

#[inline(never)]
fn earlier_result(function: &'static Function) -> Option<Rc<dyn Any>> {
    RESULTS.with_borrow(|results| results.get(&(function as *const _)).cloned())
}

fn enter(function: &'static Function) {
    let cycle = RUNNING.with_borrow_mut(|running| {
        let start = running
            .iter()
            .position(|earlier| std::ptr::eq(*earlier, function));
        running.push(function);
        start.map(|start| running[start + 1..].to_vec())
    });
    if let Some(cycle) = cycle {
        panic::resume_unwind(Box::new(Cycle(cycle)));
    }
}

fn leave(function: &'static Function, result: Rc<dyn Any>) {
    RUNNING.with_borrow_mut(Vec::pop);
    RESULTS.with_borrow_mut(|results| results.insert(function, result));
}

/// The fleet; or none, and `stage` says why some functions did not return.
pub(super) fn fleet(stage: &mut Stage) -> Option<Fleet> {
    let mut functions: Vec<_> = inventory::iter::<Registered>()
        .map(|registered| registered.0)
        .collect();
    functions.sort_by_cached_key(|function| {
        (function.origin.position(), function.module, function.name)
    });
    panic::set_hook(Box::new(|panic| {
        let place = panic.location().map(|at| (at.file().into(), at.line()));
        PANIC.set((place, panic.payload_as_str().map(Into::into)));
    }));
    let mut fleet = Fleet::default();
    for function in functions {
        if let Err(payload) = panic::catch_unwind(panic::AssertUnwindSafe(|| {
            (function.declare)(&mut fleet, function.origin)
        })) {
            let innermost = RUNNING.take().pop().unwrap_or(function);
            match payload.downcast::<Cycle>() {
                Ok(cycle) => stage
                    .cycles
                    .push(cycle.0.iter().map(|one| (one.name, one.origin)).collect()),
                Err(_) => {
                    let ((place, said), origin) = (PANIC.take(), innermost.origin);
                    let owner = Owner {
                        declare: origin,
                        ..Owner::default()
                    };
                    stage.panics.push(Panic {
                        owner,
                        origin,
                        said,
                        during: During::Declaration(place),
                    });
                }
            }
        }
    }
    drop(panic::take_hook());
    (stage.cycles.is_empty() && stage.panics.is_empty()).then_some(fleet)
}
