//! The checker.
pub fn is_builtin(_: &str) -> bool {
    false
}
pub fn is_supported_attribute(_: &str) -> bool {
    false
}
pub fn standard_attribute_date(_: &str) -> Option<u32> {
    None
}
