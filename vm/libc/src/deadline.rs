//! Waiting for input and sleeping, no longer than the call's deadline allows.

use crate::errno::Errno;
use crate::guest::Outcome;
use crate::standard_streams::Input;
use alloc::{collections::VecDeque, vec, vec::Vec};
use core::time::Duration;
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::time::Instant;
use svm::TrapKind;

/// A guest gets at most so many bytes from one read.
const LARGEST_READ: usize = 1 << 16;

/// An input that another thread reads, since a read cannot be cut short. What arrives after a
/// deadline is kept for the next call.
pub struct BackgroundInput {
    /// Each has the size, and whether it reads ahead.
    requests: Sender<(usize, bool)>,
    answers: Receiver<Result<Vec<u8>, Errno>>,
    is_asked: bool,
    arrived: VecDeque<u8>,
}

impl BackgroundInput {
    /// The thread ends once this is dropped and its last read has returned.
    pub fn new(mut input: Input) -> Result<BackgroundInput, Errno> {
        let (requests, asked) = channel::<(usize, bool)>();
        let (answer, answers) = channel();
        std::thread::Builder::new().spawn(move || {
            for (size, reads_ahead) in asked {
                let mut bytes = vec![0; size];
                let count = input.read_at_once(&mut bytes, reads_ahead);
                bytes.truncate(count.unwrap_or(0));
                _ = answer.send(count.map(|_| bytes));
            }
        })?;
        Ok(BackgroundInput { requests, answers, is_asked: false, arrived: VecDeque::new() })
    }

    pub fn read(
        &mut self,
        buffer: &mut [u8],
        reads_ahead: bool,
        deadline: Option<Instant>,
    ) -> Outcome<usize> {
        if self.arrived.is_empty() {
            if !self.is_asked {
                let request = (buffer.len().min(LARGEST_READ), reads_ahead);
                self.requests.send(request).map_err(|_| Errno::EIO)?;
                self.is_asked = true;
            }
            let answer = match self.answers.recv_timeout(time_left(deadline)) {
                Ok(answer) => answer,
                Err(RecvTimeoutError::Timeout) => return Err(TrapKind::TimedOut.into()),
                Err(RecvTimeoutError::Disconnected) => Err(Errno::EIO),
            };
            self.is_asked = false;
            self.arrived = answer?.into();
        }
        Ok(std::io::Read::read(&mut self.arrived, buffer).map_err(Errno::from)?)
    }
}

pub fn time_left(deadline: Option<Instant>) -> Duration {
    deadline.map_or(Duration::MAX, |deadline| deadline.saturating_duration_since(Instant::now()))
}
