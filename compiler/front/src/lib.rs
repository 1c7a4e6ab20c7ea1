//! The C front end of the svc compiler (internal).
