//! Runs answers and solutions in workers of their own, so that the picture and the inspector go on.

use std::rc::Rc;

use leptos::prelude::*;
use threadlens_exercise::{Run, Runner, Writer};
use threadlens_plan::inspection::{Answer, Progress};
use threadlens_plan::{AssetInfo, Assets, Finding, Inputs, Language, Plan, ResourceId, Route, Sketch};
use threadlens_protocol::compiler::{Compiled, Program};
use threadlens_protocol::inspector::{Check, Contents, History, Open};
use threadlens_protocol::{Packed, cpu, glsl};

use crate::app::App;
use crate::browser::{Crash, Worker};

#[derive(Clone)]
pub struct PageRunner {
    app: App,
    inspector: Worker,
    webgl: Worker,
    /// Of the last run.
    plan: Option<Rc<Plan>>,
}

impl PageRunner {
    pub fn new(app: App) -> Self {
        let inspector = Worker::new("inspector");
        let starting = inspector.clone();
        crate::browser::spawn(async move {
            app.first_frame().await;
            starting.start();
        });
        Self { app, inspector, webgl: Worker::new("glsl"), plan: None }
    }

    fn is_on_webgl(&self) -> bool {
        self.plan.as_ref().is_some_and(|plan| plan.language == Language::Glsl)
    }

    /// The findings of the run, and whether it came to its end.
    async fn execute(
        &self,
        text: String,
        program: Packed<Program>,
        assets: &Assets,
    ) -> Result<(Vec<Finding>, bool), Crash> {
        let worker = if self.is_on_webgl() { &self.webgl } else { &self.inspector };
        drop(worker.call(&cpu::Attach(assets.clone())));
        if self.is_on_webgl() {
            drop(worker.call(&glsl::LoadText { text, keep_state: false }));
            let ran = worker.call(&cpu::Run(Inputs::at_frame(0))).await?;
            return Ok(ran.map_or_else(|halt| (halt.into_findings(), false), |ran| (ran.findings, true)));
        }
        drop(worker.call(&Open(program)));
        loop {
            let checked = worker.call(&Check).await?;
            if checked.progress != Progress::Running {
                return Ok((checked.findings, checked.progress == Progress::Complete));
            }
        }
    }
}

impl Runner for PageRunner {
    async fn run(&mut self, text: String) -> Run {
        let (sketch, assets) = (Sketch::parse(text), self.app.runtime.assets.get_untracked());
        let Compiled { mut findings, plan, route } =
            self.app.runtime.compilers.compile(&sketch, None, AssetInfo::of(&assets)).await;
        let Some((plan, program)) = plan.filter(|_| route != Route::Nowhere) else {
            return Run { findings, plan: None };
        };
        self.plan = Some(Rc::new(plan.clone()));
        let crashed =
            |crash: Crash| (vec![Finding::compile_error(format!("The checker {}", crash.describe()))], false);
        let (found, is_complete) = self.execute(sketch.text, program, &assets).await.unwrap_or_else(crashed);
        findings.extend(found);
        Run { findings, plan: is_complete.then_some(plan) }
    }

    async fn read(&mut self, resource: ResourceId) -> Option<Vec<u8>> {
        let size = self.plan.as_ref()?.resources[resource].form.byte_size();
        let bytes = if self.is_on_webgl() {
            self.webgl.call(&cpu::Read(resource, 0..size)).await
        } else {
            self.inspector.call(&Contents(resource)).await
        };
        Some(bytes.ok()??.into_vec())
    }

    async fn writer(&mut self, resource: ResourceId, cell: u64) -> Writer {
        while !self.is_on_webgl() {
            match self.inspector.call(&History(resource, cell)).await {
                Ok(Answer::Working(_)) => {}
                Ok(Answer::Ready(touches)) => return Writer::last_of(touches),
                Ok(Answer::Unavailable(_)) | Err(_) => break,
            }
        }
        Writer::Unknown
    }
}
