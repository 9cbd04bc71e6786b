// SHA-256 and HMAC of text, as hex. Browsers withhold their own from a page that comes by plain HTTP.

const [BLOCK, SLICE] = [64, 1 << 20];
const encoder = new TextEncoder();
const utf8 = (text) => encoder.encode(text);

const PRIMES = [];
for (let n = 2; PRIMES.length < 64; n++) if (PRIMES.every((prime) => n % prime)) PRIMES.push(n);
const fraction = (root) => (root % 1) * 2 ** 32;
const START = Int32Array.from(PRIMES.slice(0, 8), (prime) => fraction(Math.sqrt(prime)));
const K = Int32Array.from(PRIMES, (prime) => fraction(Math.cbrt(prime)));
const HEX = Array.from({ length: 256 }, (_, byte) => byte.toString(16).padStart(2, "0"));
const [w, tail] = [new Int32Array(64), new Uint8Array(2 * BLOCK)];
const tailView = new DataView(tail.buffer);

const turn = (word, by) => (word >>> by) | (word << (32 - by));

/** Mixes the whole blocks of `bytes`, between `from` and `to`, into `state`. */
function absorb(state, bytes, from = 0, to = bytes.length) {
  for (let at = from; at + BLOCK <= to;) {
    for (let i = 0; i < 16; i++, at += 4)
      w[i] = (bytes[at] << 24) | (bytes[at + 1] << 16) | (bytes[at + 2] << 8) | bytes[at + 3];
    for (let i = 16; i < 64; i++) {
      const early = turn(w[i - 15], 7) ^ turn(w[i - 15], 18) ^ (w[i - 15] >>> 3);
      const late = turn(w[i - 2], 17) ^ turn(w[i - 2], 19) ^ (w[i - 2] >>> 10);
      w[i] = w[i - 16] + early + w[i - 7] + late;
    }
    let { 0: a, 1: b, 2: c, 3: d, 4: e, 5: f, 6: g, 7: h } = state;
    for (let i = 0; i < 64; i++) {
      const one = (h + (turn(e, 6) ^ turn(e, 11) ^ turn(e, 25)) + ((e & f) ^ (~e & g)) + K[i] + w[i]) | 0;
      const two = ((turn(a, 2) ^ turn(a, 13) ^ turn(a, 22)) + ((a & b) ^ (a & c) ^ (b & c))) | 0;
      ((h = g), (g = f), (f = e), (e = (d + one) | 0), (d = c), (c = b), (b = a), (a = (one + two) | 0));
    }
    ((state[0] += a), (state[1] += b), (state[2] += c), (state[3] += d));
    ((state[4] += e), (state[5] += f), (state[6] += g), (state[7] += h));
  }
  return state;
}

/** The digest, once `state` has absorbed `before` bytes and then the whole blocks of `bytes`. */
function finish(state, bytes, before = 0) {
  const left = bytes.length % BLOCK;
  const end = left < BLOCK - 8 ? BLOCK : 2 * BLOCK;
  tail.fill(0);
  for (let i = 0; i < left; i++) tail[i] = bytes[bytes.length - left + i];
  tail[left] = 0x80;
  tailView.setBigUint64(end - 8, BigInt(8 * (before + bytes.length)));
  absorb(state, tail, 0, end);
  const digest = new Uint8Array(32);
  for (let i = 0; i < 32; i++) digest[i] = state[i >> 2] >>> (24 - 8 * (i & 3));
  return digest;
}

const digestOf = (bytes) => finish(absorb(START.slice(), bytes), bytes);
const hex = (bytes) => bytes.reduce((text, byte) => text + HEX[byte], "");

export const sha256 = (text) => hex(digestOf(utf8(text)));

export function hmac(key, text) {
  const [given, padded] = [utf8(key), new Uint8Array(BLOCK)];
  padded.set(given.length > BLOCK ? digestOf(given) : given);
  function round(pad, bytes) {
    const first = padded.map((byte) => byte ^ pad);
    return finish(absorb(absorb(START.slice(), first), bytes), bytes, BLOCK);
  }
  return hex(round(0x5c, round(0x36, utf8(text))));
}

/** For a long text. It awaits `pause(share)` after each megabyte. */
export async function sha256Slowly(text, pause) {
  const [state, bytes] = [START.slice(), utf8(text)];
  for (let at = 0; at < bytes.length; at += SLICE) {
    absorb(state, bytes, at, Math.min(at + SLICE, bytes.length));
    await pause(at / bytes.length);
  }
  return hex(finish(state, bytes));
}
