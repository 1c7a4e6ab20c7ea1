//! Takes a linked module through the optimizer, and readies it for its target.

use svc_ir::{Arch, Effort, Module};
use svc_opt::Level;

use crate::{Build, Error, Observer, Result, is_large, lock, native, on_enough_threads};

impl Build {
    pub(crate) fn optimize(&self, module: Module, level: Level) -> Result<Module> {
        on_enough_threads(is_large(&module), || self.run_passes(module, level, None))
    }

    pub(crate) fn run_passes(
        &self,
        mut module: Module,
        level: Level,
        mut observer: Option<Observer>,
    ) -> Result<Module> {
        if svc_instrument::has_marks(&module) {
            return Err(Error::CannotCheck);
        }
        self.verify(&module, "linking")?;
        *lock(&self.stage) = "optimizer";
        svc_opt::prune(&mut module);
        let replaceable = self.weaken_replaceable(&mut module);
        if level == Level::O0 {
            svc_opt::inline_forced(&mut module);
            self.verify(&module, "forced inlining")?;
        }
        if let Some(observe) = &mut observer {
            observe(
                "prepare",
                "Drops what is unused and, at -O0, inlines what must be",
                &mut module,
            );
        }
        let passes = self.settings.passes.clone().unwrap_or_else(|| svc_opt::pipeline(level));
        let arch = self.settings.arch();
        let timings = if self.settings.check || observer.is_some() {
            svc_opt::run_observed(&mut module, &passes, arch, |pass, module| {
                if let Some(observe) = &mut observer {
                    observe(pass.name, pass.summary, module);
                }
                self.verify(module, pass.name)
            })?
        } else {
            svc_opt::run(&mut module, &passes, arch)
        };
        for (name, time) in timings.iter() {
            self.record(name, time);
        }
        native::strengthen(&mut module, &replaceable);
        self.voice_complaints(&mut module)?;
        self.voice_remarks(&module);
        if arch.is_native() {
            svc_native::instrument(&mut module, &self.native_options());
            self.verify(&module, "instrumenting")?;
        }
        // On the VM a variable in memory costs several dispatches, so it gets a local at any level.
        if level == Level::O0 && arch != Arch::Vm {
            for func in module.symbols.values_mut().filter_map(|symbol| symbol.as_func_mut()) {
                func.effort = Effort::Quick;
            }
        }
        Ok(module)
    }

    fn verify(&self, module: &Module, stage: &'static str) -> Result<()> {
        let verdict = if self.settings.check { svc_ir::verify(module) } else { Ok(()) };
        verdict.map_err(|error| Error::Internal { stage, problem: error.to_string() })
    }
}
