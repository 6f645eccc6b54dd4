//! Takes the page's calls in order, and runs frames a slice at a time.

use std::collections::VecDeque;

use serde_bytes::ByteBuf;
use threadlens_cpu::{Code, Cpu, Status};
use threadlens_plan::{Assets, Finding, Halt, Ran, Sketch};
use threadlens_protocol::compiler::Program;
use threadlens_protocol::cpu::{Attach, Cancel, Load, Paint, Read, Reset, Run};
use threadlens_protocol::{Call, Envelope, Responder, now};

const SLICE_MILLISECONDS: f64 = 8.0;
/// A frame that lasts longer reports its progress, this often.
const REPORT_MILLISECONDS: f64 = 150.0;
/// A cancelled frame may finish if that takes no longer, so that dragging a slider keeps drawing.
const GRACE_MILLISECONDS: f64 = 25.0;
/// A larger simulation starts afresh when a frame is cancelled, rather than hold two copies of itself.
const MOST_BYTES_TO_ROLL_BACK: u64 = 64 << 20;

#[derive(Default)]
pub struct Queue {
    waiting: VecDeque<Envelope>,
    assets: Assets,
    cpu: Option<Cpu>,
    /// Why the last load failed, until a run has said so.
    refusal: Option<Vec<Finding>>,
    /// The last frame was stopped, and those that the page had already asked for must not follow it.
    is_stopped: bool,
    frame: Option<Frame>,
}

struct Frame {
    responder: Responder<Run>,
    before: Option<Cpu>,
    started: f64,
    reported: f64,
    /// When a cancelled frame's grace ends.
    deadline: f64,
}

impl Queue {
    pub fn accept(&mut self, call: Envelope) {
        let is_showing_progress = self.frame.as_ref().is_some_and(|frame| frame.reported > frame.started);
        match call.name.as_str() {
            Cancel::NAME => call.answer(|Cancel| self.cancel()),
            Paint::NAME if is_showing_progress => self.begin(call),
            _ => self.waiting.push_back(call),
        }
    }

    /// Does one slice, and says whether more is to be done.
    pub fn work(&mut self) -> bool {
        let end = now() + SLICE_MILLISECONDS;
        while now() < end {
            if self.frame.is_some() {
                self.advance();
            } else if let Some(call) = self.waiting.pop_front() {
                self.begin(call);
            } else {
                return false;
            }
        }
        true
    }

    fn begin(&mut self, call: Envelope) {
        call.answer(|Attach(assets)| self.assets = assets);
        call.answer(|Load { program, keep_state }| {
            self.refusal = self.load(program.unpack(), keep_state).err()
        });
        call.answer(|Reset| self.reset());
        call.answer(|Read(resource, bytes)| {
            Some(ByteBuf::from(
                self.cpu.as_ref()?.read(resource).get(bytes.start as usize..bytes.end as usize)?,
            ))
        });
        call.answer(|Paint(view)| {
            let cpu = self.cpu.as_ref()?;
            let form = &cpu.plan().resources.get(view.resource)?.form;
            let bytes = view.bytes(form);
            Some(view.picture(form, cpu.read(view.resource).get(bytes.start as usize..bytes.end as usize)?))
        });
        let Some((Run(inputs), responder)) = call.open() else { return };
        match (self.refusal.take(), &mut self.cpu) {
            (Some(findings), _) => responder.reply(&Err(Halt::Refused(findings))),
            (None, Some(cpu)) if !self.is_stopped => {
                let bytes: u64 = cpu.plan().resources.iter().map(|resource| resource.form.byte_size()).sum();
                let before =
                    (cpu.playhead().has_started() && bytes <= MOST_BYTES_TO_ROLL_BACK).then(|| cpu.clone());
                let started = now();
                cpu.start_frame(&inputs);
                self.frame =
                    Some(Frame { responder, before, started, reported: started, deadline: f64::INFINITY });
            }
            (None, _) => responder.reply(&Err(Halt::Cancelled)),
        }
    }

    fn load(
        &mut self,
        Program { text, translation, plan }: Program,
        keep_state: bool,
    ) -> Result<(), Vec<Finding>> {
        let (sketch, lowered) = (Sketch::parse(text), threadlens_wgsl::lower(&translation)?);
        let code = Code {
            module: &lowered.module,
            info: &lowered.info,
            source_map: &lowered.source_map,
            sketch: &sketch,
            translation: &translation,
        };
        match self.cpu.as_mut().filter(|_| keep_state) {
            Some(cpu) => cpu.load(code, &plan, &self.assets)?,
            None => self.cpu = Some(Cpu::new(code, &plan, &self.assets)?),
        }
        self.is_stopped = false;
        Ok(())
    }

    fn reset(&mut self) {
        self.is_stopped = false;
        if let Some(cpu) = &mut self.cpu {
            cpu.reset(&self.assets);
        }
    }

    fn advance(&mut self) {
        let (Some(cpu), Some(mut frame)) = (&mut self.cpu, self.frame.take()) else { return };
        let (status, time) = (cpu.run(Cpu::WORK_A_MILLISECOND), now());
        match status {
            Ok(Status::Finished) => {
                frame.responder.reply(&Ok(Ran { milliseconds: time - frame.started, findings: Vec::new() }))
            }
            Err(finding) => {
                self.is_stopped = true;
                frame.responder.reply(&Err(Halt::Stopped(finding)));
            }
            Ok(_) if time > frame.deadline => {
                match frame.before {
                    Some(before) => *cpu = before,
                    None => cpu.reset(&self.assets),
                }
                frame.responder.reply(&Err(Halt::Cancelled));
            }
            Ok(_) if time - frame.reported > REPORT_MILLISECONDS => {
                frame.reported = time;
                frame.responder.report(cpu.progress());
                self.frame = Some(frame);
                self.take_waiting(Paint::NAME).into_iter().for_each(|call| self.begin(call));
            }
            Ok(_) => self.frame = Some(frame),
        }
    }

    fn cancel(&mut self) {
        self.take_waiting(Run::NAME).iter().for_each(|call| call.answer(|Run(_)| Err(Halt::Cancelled)));
        if let Some((frame, cpu)) = self.frame.as_mut().zip(self.cpu.as_ref()) {
            let (time, done) = (now(), f64::from(cpu.progress()));
            let is_nearly_done = (time - frame.started) * (1.0 - done) < GRACE_MILLISECONDS * done;
            frame.deadline = frame.deadline.min(if is_nearly_done { time + GRACE_MILLISECONDS } else { 0.0 });
        }
    }

    fn take_waiting(&mut self, name: &str) -> VecDeque<Envelope> {
        let (taken, kept) = std::mem::take(&mut self.waiting).into_iter().partition(|call| call.name == name);
        self.waiting = kept;
        taken
    }
}
