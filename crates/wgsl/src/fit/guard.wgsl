// What guarded code calls. The code before this declares the constants and the report's accessors.

var<private> tlx_fuel: i32;
// Fuel that the thread has yet to draw.
var<private> tlx_reserve: i32;
// Why this thread is leaving its loops, or 0.
var<private> tlx_cause: u32;
var<private> tlx_suspect: u32;
var<private> tlx_suspect_used: i32;
// The threads share an account, counted in coins so large that few ever have to touch it. Each pays
// for the fuel that it uses beyond its share, and is paid for what it leaves. This is its balance, with
// a fraction that makes the rounding fair.
var<private> tlx_owed: f32;

const tlx_STOPPED_ELSEWHERE = 255u;

fn tlx_begin(id: vec3u, threads: vec3f, suspect: u32) {
  tlx_fuel = min(tlx_controls.fuel, tlx_RATION);
  tlx_reserve = tlx_controls.fuel - tlx_fuel;
  tlx_suspect = suspect;
  let share = min(tlx_controls.share / (threads.x * threads.y * threads.z), f32(tlx_controls.fuel) / 8);
  let fraction = f32(dot(id, vec3u(0xd1b54a33u, 0xabc98389u, 0x8cb92ba7u)) >> 8) / 16777216;
  tlx_owed = fraction - share * tlx_controls.price;
}

fn tlx_left() -> i32 {
  return tlx_fuel + tlx_reserve;
}

// Blames the innermost loop that used most of the fuel. An outer loop always uses a little more.
fn tlx_weigh(number: u32, before: i32) {
  let used = before - tlx_left();
  if used >> 1 > tlx_suspect_used {
    tlx_suspect = number;
    tlx_suspect_used = used;
  }
}

fn tlx_pay() {
  let coins = floor(tlx_owed + f32(tlx_controls.fuel - tlx_left()) * tlx_controls.price);
  if tlx_left() < 0 {
    tlx_cause = tlx_THREAD_OVERRAN;
  } else if coins != 0 {
    tlx_owed -= coins;
    if tlx_add_work(i32(coins)) > tlx_OVERDRAFT && coins > 0 {
      tlx_cause = tlx_FRAME_OVERRAN;
    }
  }
}

fn tlx_drain() {
  tlx_cause = tlx_STOPPED_ELSEWHERE;
  tlx_fuel = -1;
}

// Draws another ration, unless the run is over.
fn tlx_must_stop() -> bool {
  if tlx_cause == 0 {
    tlx_pay();
    if tlx_cause != 0 {
      tlx_write(0, tlx_cause);
    } else if tlx_read(0) != 0 {
      tlx_drain();
    } else {
      let ration = min(tlx_reserve, tlx_RATION - tlx_fuel);
      tlx_fuel += ration;
      tlx_reserve -= ration;
    }
  }
  return tlx_cause != 0;
}

fn tlx_end(turns: i32) {
  if tlx_cause == 0 {
    tlx_pay();
    tlx_cause = select(tlx_cause, tlx_THREAD_OVERRAN, turns < 0);
  }
  if tlx_cause != 0 && tlx_cause != tlx_STOPPED_ELSEWHERE {
    tlx_write(0, tlx_cause);
    tlx_write(1, tlx_suspect);
  }
}
