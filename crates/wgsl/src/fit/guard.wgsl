// What guarded code calls. The code before this declares the constants and the report's accessors.

var<private> tlx_fuel: i32;
// Fuel that the thread has yet to draw.
var<private> tlx_reserve: i32;
// Why this thread is leaving its loops, or 0.
var<private> tlx_cause: u32;
var<private> tlx_suspect: u32;
var<private> tlx_suspect_used: i32;
// The threads share an account. Each pays for the fuel that it uses beyond its share, and is paid for
// what it leaves, in coins so large that few threads ever have to touch the account. A thread owes
// whatever its fuel has fallen below this mark, which is scattered so that the rounding is fair.
var<private> tlx_mark: i32;

const tlx_STOPPED_ELSEWHERE = 255u;

fn tlx_begin(id: vec3u, share: i32, suspect: u32) {
  tlx_fuel = min(tlx_controls.fuel, tlx_RATION);
  tlx_reserve = tlx_controls.fuel - tlx_fuel;
  tlx_suspect = suspect;
  let scatter = dot(id, vec3u(0xd1b54a33u, 0xabc98389u, 0x8cb92ba7u)) >> (32 - tlx_COIN_BITS);
  tlx_mark = tlx_controls.fuel - share + i32(scatter);
}

fn tlx_left() -> i32 {
  return tlx_fuel + tlx_reserve;
}

// Blames the innermost loop that used most of the fuel. An outer loop always uses a little more.
fn tlx_weigh(number: u32, before: i32) {
  let used = before - tlx_left();
  let is_heavier = (used >> 1) > tlx_suspect_used;
  tlx_suspect = select(tlx_suspect, number, is_heavier);
  tlx_suspect_used = select(tlx_suspect_used, used, is_heavier);
}

// Gives the cause for which the run must stop, or 0.
fn tlx_pay() -> u32 {
  let coins = (tlx_mark - tlx_left()) >> tlx_COIN_BITS;
  var is_overdrawn = false;
  if coins != 0 {
    tlx_mark -= coins << tlx_COIN_BITS;
    is_overdrawn = (tlx_add_work(coins) > tlx_controls.overdraft) & (coins > 0);
  }
  return select(select(0, tlx_FRAME_OVERRAN, is_overdrawn), tlx_THREAD_OVERRAN, tlx_left() < 0);
}

// Makes every guard fail from now on.
fn tlx_stop(cause: u32) {
  tlx_cause = cause;
  tlx_reserve += tlx_fuel + 1;
  tlx_fuel = -1;
}

fn tlx_listen() {
  if (tlx_cause == 0) & (tlx_read(0) != 0) {
    tlx_stop(tlx_STOPPED_ELSEWHERE);
  }
}

// Draws another ration, unless the run is over.
fn tlx_must_stop() -> bool {
  tlx_listen();
  if tlx_cause == 0 {
    let cause = tlx_pay();
    if cause == 0 {
      let ration = min(tlx_reserve, tlx_RATION - tlx_fuel);
      tlx_fuel += ration;
      tlx_reserve -= ration;
    } else {
      tlx_write(0, cause);
      tlx_stop(cause);
    }
  }
  return tlx_cause != 0;
}

fn tlx_end(turns: i32) {
  let cause = select(tlx_cause, select(tlx_pay(), tlx_THREAD_OVERRAN, turns < 0), tlx_cause == 0);
  if (cause != 0) & (cause != tlx_STOPPED_ELSEWHERE) {
    tlx_write(0, cause);
    tlx_write(1, tlx_suspect);
  }
}
