// A fighter on the stage: a jointed figure that faces right, with its feet at 0, 0.

import { fill, svg } from "./dom.js";

// Each joint's x and y, then the weapon's angle.
const JOINTS = [
  "head",
  "neck",
  "hip",
  "knee",
  "foot",
  "rearKnee",
  "rearFoot",
  "elbow",
  "hand",
  "offElbow",
  "offHand",
];
const POSES = {
  guard: [
    6, -119, 3, -99, -3, -59, 22, -35, 24, -4, -21, -32, -37, -4, 23, -81, 46, -90, -20, -85, -12, -68, -38,
  ],
  lunge: [
    46, -102, 36, -85, 12, -48, 49, -40, 54, -4, -19, -25, -53, -4, 60, -82, 85, -83, 11, -85, -13, -77, -3,
  ],
  defend: [
    -15, -115, -14, -95, -11, -56, 15, -33, 29, -4, -31, -32, -38, -4, 9, -91, 26, -106, 3, -76, 25, -78, -52,
  ],
  hit: [
    -40, -110, -29, -93, -7, -57, 15, -35, 25, -4, -22, -31, -42, -4, -4, -92, 17, -103, -46, -77, -62, -62,
    -48,
  ],
  won: [
    2, -128, 1, -108, -1, -66, 10, -35, 16, -4, -9, -35, -17, -4, 20, -92, 36, -108, -19, -90, -14, -70, -80,
  ],
  kneel: [
    18, -86, 7, -71, -6, -36, 25, -36, 24, -4, -13, -5, -42, -4, 22, -57, 41, -53, -9, -52, -2, -35, 62,
  ],
  down: [
    -62, -12, -42, -10, -2, -10, 21, -29, 42, -4, 26, -6, 54, -4, -30, -27, -10, -24, -66, -4, -98, -17, 14,
  ],
};
const WEAPONS = {
  sword: "M-8-2h14v-7h4v6h44l8 3-8 3H10v6H6V2H-8z",
  foil: "M-8-2H4v-6q7 2 7 7l62 1-62 1q0 5-7 7V2H-8z",
  dagger: "M-7-2H6v-5h3v4l24 3-24 3v4H6V2H-7z",
  club: "M-8-2 44-6q8 6 0 12L-8 2z",
  spear: "M-44-1.5H56l4-4L80 0 60 5.5l-4-4H-44z",
  trident: "M-44-1.5H54V-9h16l8 1.5L70-6H57v4.5h17L82 0l-8 1.5H57V6h13l8 1.5L70 9H54V1.5H-44z",
};
const SECONDS = 0.16;

const at = (...points) => `M${points.map((point) => point.join(" ")).join("L")}`;

function offHand(kind, [x, y]) {
  const placed = (scale, ...parts) => svg("g", { transform: `translate(${x} ${y}) scale(${scale})` }, parts);
  if (kind === "dagger") return placed(1, svg("path.steel", { d: WEAPONS.dagger, transform: "rotate(-20)" }));
  if (kind === "net")
    return placed(1, svg("path.net", { d: "M0 0-16 36Q0 46 14 36zM0 0-5 41M0 0 5 41M-7 15h13M-12 27h22" }));
  if (!kind) return null;
  const size = { small: 0.7, large: 1.2 }[kind] ?? 1;
  return placed(
    size,
    svg("circle.shield", { r: 19 }),
    svg("circle.rim", { r: 13 }),
    svg("circle.steel", { r: 4 }),
  );
}

function drawn([x, ...pose], { weapon, off, facing, size }) {
  const joint = Object.fromEntries(JOINTS.map((name, index) => [name, pose.slice(index * 2, index * 2 + 2)]));
  const { head, neck, hip, hand } = joint;
  return svg(
    "g",
    { transform: `translate(${x} 0) scale(${facing * size} ${size})` },
    svg("ellipse.shadow", { cx: hip[0], cy: 1, rx: 56, ry: 5 }),
    svg("path.limb.far", { d: at(hip, joint.rearKnee, joint.rearFoot) }),
    svg("path.limb.arm.far", { d: at(neck, joint.offElbow, joint.offHand) }),
    svg("path.limb", { d: at(hip, joint.knee, joint.foot) }),
    svg("path.limb.trunk", { d: at([neck[0] * 0.92 + hip[0] * 0.08, neck[1] * 0.92 + hip[1] * 0.08], hip) }),
    svg("circle.head", { cx: head[0], cy: head[1], r: 11 }),
    weapon &&
      svg("path.steel", { d: WEAPONS[weapon], transform: `translate(${hand}) rotate(${pose.at(-1)})` }),
    svg("path.limb.arm", { d: at(neck, joint.elbow, hand) }),
    offHand(off, joint.offHand),
  );
}

export function figure() {
  const element = svg("g");
  let now, frame;
  return {
    element,
    /** Move to a pose at `x`. */
    take(pose, x, look) {
      const [from, to, began] = [now, [x, ...POSES[pose]], performance.now()];
      const still =
        !from || String(from) === String(to) || matchMedia("(prefers-reduced-motion: reduce)").matches;
      const draw = () => {
        const done = still ? 1 : Math.min(1, (performance.now() - began) / 1000 / SECONDS);
        now = done === 1 ? to : to.map((end, index) => end + (from[index] - end) * (1 - done) ** 2);
        fill(element, drawn(now, look));
        if (done < 1) frame = requestAnimationFrame(draw);
      };
      cancelAnimationFrame(frame);
      element.setAttribute("class", `figure ${look.colour} ${pose}`);
      draw();
    },
  };
}
