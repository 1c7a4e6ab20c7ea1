//! The names of the `__atomic_` and `__sync_` builtins.

const ATOMIC: &str = "load load_n store store_n exchange exchange_n compare_exchange \
    compare_exchange_n test_and_set clear thread_fence signal_fence always_lock_free is_lock_free";
const SYNC: &str =
    "bool_compare_and_swap val_compare_and_swap lock_test_and_set lock_release synchronize";

/// A read-modify-write such as `fetch_add`, `add_fetch` or `fetch_and_add`, and whether it gives
/// the old value.
pub fn modification(name: &str) -> Option<(&str, bool)> {
    let old = name.strip_prefix("fetch_and_").or(name.strip_prefix("fetch_")).map(|op| (op, true));
    let new = name.strip_suffix("_and_fetch").or(name.strip_suffix("_fetch")).map(|op| (op, false));
    old.or(new).filter(|(op, _)| ["add", "sub", "and", "or", "xor", "nand"].contains(op))
}

/// The name without its prefix, and without the size that `__sync_` names may end in.
pub fn operation(name: &str) -> Option<&str> {
    let (list, name) = match name.strip_prefix("__atomic_") {
        Some(name) => (ATOMIC, name),
        None => {
            let sized = name.strip_prefix("__sync_")?;
            (SYNC, sized.trim_end_matches(char::is_numeric).trim_end_matches('_'))
        }
    };
    let is_known = list.split(' ').any(|known| known == name) || modification(name).is_some();
    is_known.then_some(name)
}
