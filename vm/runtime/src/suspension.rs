//! Host functions that answer later, and calls as futures. No executor is assumed.

use crate::caller::FUEL_SLICE;
use crate::{Arguments, Callee, Caller, Error, GuestResult, Instance, Memory, Pause, Type};
use alloc::boxed::Box;
use core::future::poll_fn;
use core::{pin::Pin, task::Poll};

/// Makes a host function's result, once what it waited for is there.
type Finish = Box<dyn FnOnce(&mut Memory) -> Result<u64, Error> + Send>;

/// The answer that a guest waits for.
pub(crate) struct Awaited {
    pub result: Option<Type>,
    /// Without one, the host calls [`Instance::answer`].
    pub future: Option<Pin<Box<dyn Future<Output = Finish> + Send>>>,
}

impl<T> Caller<'_, T> {
    /// Pauses the guest with [`Pause::Suspended`] when this host function returns, which should
    /// return what this gives. [`Instance::answer`] later supplies the real result. A callback
    /// cannot be suspended.
    pub fn suspend<R: GuestResult>(&mut self) -> Result<R, Error> {
        self.wait(Awaited { result: R::RESULT, future: None })
    }

    /// Like [`suspend`](Self::suspend), but [`Instance::call_async`] awaits `future`, and then has
    /// `finish` make the result from its output.
    pub fn suspend_until<R: GuestResult, Output: Send + 'static>(
        &mut self,
        future: impl Future<Output = Output> + Send + 'static,
        finish: impl FnOnce(&mut Memory, Output) -> Result<R, Error> + Send + 'static,
    ) -> Result<R, Error> {
        let future = async move {
            let output = future.await;
            Box::new(|memory: &mut Memory| finish(memory, output).map(R::into_result)) as Finish
        };
        self.wait(Awaited { result: R::RESULT, future: Some(Box::pin(future)) })
    }

    fn wait<R: GuestResult>(&mut self, awaited: Awaited) -> Result<R, Error> {
        if self.callbacks > 0 {
            return Err(crate::TrapKind::PausedInCallback(Pause::Suspended).into());
        }
        self.machine.watch.awaited = Some(awaited);
        self.machine.watch.is_active = true;
        Ok(R::from_result(0))
    }
}

impl<T> Instance<T> {
    /// Whether the paused call waits for an [`answer`](Self::answer).
    pub fn is_suspended(&self) -> bool {
        self.machine.watch.awaited.is_some()
    }

    /// Supplies the result of the host function that has [suspended](Caller::suspend) the guest.
    /// The call can then be resumed.
    pub fn answer<R: GuestResult>(&mut self, result: R) -> Result<(), Error> {
        match &self.machine.watch.awaited {
            None => return Err(Error::Unsupported("the guest waits for no answer")),
            Some(awaited) if awaited.result != R::RESULT => {
                return Err(Error::Unsupported("the host function has another result type"));
            }
            Some(_) => {}
        }
        self.deliver(result.into_result());
        Ok(())
    }

    fn deliver(&mut self, word: u64) {
        self.machine.watch.awaited = None;
        if let Some(call) = &mut self.call {
            call.pending = Some(word);
        }
    }

    /// Like [`call`](Self::call), as a future. It lets other tasks run after about every two
    /// million units of fuel, and while a host function [waits](Caller::suspend_until). If it is
    /// dropped, the call stays paused.
    pub async fn call_async<'name, R: GuestResult>(
        &mut self,
        callee: impl Into<Callee<'name>>,
        arguments: impl Arguments,
    ) -> Result<R, Error> {
        self.end_call();
        match self.run_slice(|instance| instance.call::<R>(callee, arguments)) {
            Some(result) => return result,
            None => yield_once().await,
        }
        self.resume_async().await
    }

    /// Like [`resume`](Self::resume), as a future.
    pub async fn resume_async<R: GuestResult>(&mut self) -> Result<R, Error> {
        loop {
            if let Some(Awaited { future: Some(future), .. }) = &mut self.machine.watch.awaited {
                let finish = future.await;
                match finish(&mut self.machine.memory) {
                    Ok(word) => self.deliver(word),
                    Err(error) => return Err(self.fail_with(error)),
                }
            }
            if let Some(result) = self.run_slice(Self::resume::<R>) {
                return result;
            }
            yield_once().await;
        }
    }

    /// Gives nothing if the guest has only used up its slice, or waits for a future.
    fn run_slice<R>(
        &mut self,
        run: impl FnOnce(&mut Self) -> Result<R, Error>,
    ) -> Option<Result<R, Error>> {
        self.machine.watch.yields_at = Some(self.fuel_used().saturating_add(FUEL_SLICE as u64));
        self.machine.watch.is_active = true;
        let result = run(self);
        let has_yielded = self.machine.watch.yields_at.take().is_none();
        let has_future =
            matches!(self.machine.watch.awaited, Some(Awaited { future: Some(_), .. }));
        match result {
            Err(Error::Paused(_)) if has_yielded || has_future => None,
            result => Some(result),
        }
    }
}

async fn yield_once() {
    let mut has_yielded = false;
    poll_fn(|context| {
        if core::mem::replace(&mut has_yielded, true) {
            return Poll::Ready(());
        }
        context.waker().wake_by_ref();
        Poll::Pending
    })
    .await;
}
