//! Keeping one copy of what two values have in common.

use std::sync::Arc;

use super::{Data, Value};

impl Value {
    /// Replaces each part that `other` also has, in the same place and with the same origins, by
    /// `other`'s copy. Says whether that was all of it.
    ///
    /// Nothing observable changes. Pools are mostly alike, and the time that the rules take on a
    /// large fleet is that of fetching it from memory.
    #[doc(hidden)]
    pub fn share(&mut self, other: &Value) -> bool {
        let same_data = match (&mut self.data, &other.data) {
            (Data::List(ours), Data::List(theirs)) => share_each(ours, theirs, Value::share),
            (Data::Map(ours), Data::Map(theirs)) => share_each(ours, theirs, |ours, theirs| {
                ours.0 == theirs.0 && ours.1.share(&theirs.1)
            }),
            (Data::Text(ours), Data::Text(theirs)) => ours == theirs,
            (Data::Int(ours), Data::Int(theirs)) => ours == theirs,
            (Data::Bool(ours), Data::Bool(theirs)) => ours == theirs,
            _ => false,
        };
        if same_data {
            self.data = other.data.clone();
        }
        same_data && self.origin == other.origin
    }
}

fn share_each<T>(
    ours: &mut Arc<Vec<T>>,
    theirs: &Arc<Vec<T>>,
    share: impl Fn(&mut T, &T) -> bool,
) -> bool {
    // What has another owner already would have to be copied first.
    let Some(ours) = Arc::get_mut(ours) else {
        return Arc::ptr_eq(ours, theirs);
    };
    let mut same = ours.len() == theirs.len();
    for (ours, theirs) in ours.iter_mut().zip(theirs.iter()) {
        same &= share(ours, theirs);
    }
    same
}

#[cfg(test)]
mod tests {
    use crate::{Origin, Value, object};

    #[test]
    fn only_what_has_the_same_data_and_origin_is_shared() {
        let pool = |name: &str, token| {
            object! {
                "name": name,
                "sync": object! { "prune": true },
                "pod": object! { "cpu": Value::from("2").at(Origin::new(token)) },
            }
        };
        let (first, mut second) = (pool("a", "config|a.rs:1:1"), pool("b", "config|b.rs:1:1"));
        assert!(!second.share(&first));
        assert_eq!(second, pool("b", ""));
        assert_eq!(second["pod"]["cpu"].origin.token(), "config|b.rs:1:1");
        assert!(std::ptr::eq(
            second["sync"].entries(),
            first["sync"].entries()
        ));
    }
}
