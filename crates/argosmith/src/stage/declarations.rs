//! Runs each `#[declare]` function once.

use std::any::Any;
use std::cell::RefCell;
use std::collections::HashMap;
use std::panic;
use std::rc::Rc;

use argosmith_model::{Fleet, Origin, Owner};
use argosmith_plan::Problem;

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

thread_local! {
    static RESULTS: RefCell<HashMap<*const Function, Rc<dyn Any>>> = RefCell::default();
    /// The functions that have started and not returned, outermost first.
    static RUNNING: RefCell<Vec<&'static Function>> = RefCell::default();
    /// Where the last panic was, and its message.
    static PANIC: RefCell<String> = RefCell::default();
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

/// The fleet, or why some functions did not return.
pub(super) fn fleet() -> Result<Fleet, Vec<Problem>> {
    let mut functions: Vec<_> = inventory::iter::<Registered>()
        .map(|registered| registered.0)
        .collect();
    functions.sort_by_cached_key(|function| {
        (function.origin.position(), function.module, function.name)
    });
    panic::set_hook(Box::new(|panic| {
        let place = panic
            .location()
            .map(|at| format!(" at {}:{}", at.file(), at.line()))
            .unwrap_or_default();
        PANIC.set(format!(
            "the config panicked{place}: {}",
            panic.payload_as_str().unwrap_or("no message")
        ));
    }));
    let (mut fleet, mut failures) = (Fleet::default(), Vec::new());
    for function in functions {
        if let Err(payload) = panic::catch_unwind(panic::AssertUnwindSafe(|| {
            (function.declare)(&mut fleet, function.origin)
        })) {
            let innermost = RUNNING.take().pop().unwrap_or(function);
            failures.push(match payload.downcast::<Cycle>() {
                Ok(cycle) => cycle_problem(cycle.0),
                Err(_) => problem(
                    "config-panic",
                    innermost,
                    PANIC.take(),
                    "fix that line; no fleet can be checked until then",
                ),
            });
        }
    }
    drop(panic::take_hook());
    // One broken helper fails each function that calls it.
    let mut seen = std::collections::HashSet::new();
    failures.retain(|failure| seen.insert(failure.message.clone()));
    if failures.is_empty() {
        Ok(fleet)
    } else {
        Err(failures)
    }
}

/// The same cycle reads the same from wherever it was entered.
fn cycle_problem(mut cycle: Vec<&'static Function>) -> Problem {
    let first = (0..cycle.len())
        .min_by_key(|index| cycle[*index].origin.position())
        .unwrap_or(0);
    cycle.rotate_left(first);
    let names: Vec<_> = cycle
        .iter()
        .chain(&cycle[..1])
        .map(|function| format!("{}()", function.name))
        .collect();
    let message = format!(
        "these declarations call each other in a cycle, so none can finish: {}",
        names.join(" → ")
    );
    problem(
        "declaration-cycle",
        cycle[0],
        message,
        "remove one of these references",
    )
}

fn problem(rule: &str, function: &Function, message: String, help: &str) -> Problem {
    let owner = Owner {
        declare: function.origin,
        ..Owner::default()
    };
    Problem::new(rule, &owner, function.origin, message, help)
}
