// Brings a corrected lesson into a student's copy. The copy's metadata holds a fingerprint of each
// cell as it was given out, so a cell that differs from its fingerprint is the student's work.

const GIVEN = "perceptron_given";
const text = (cell) => [cell.source].flat().join("");
const name = (cell) => cell.metadata.nbgrader?.grade_id ?? cell.id; // Colab rewrites ids

function fingerprint(cell) {
  let hash = 0x811c9dc5; // FNV-1a
  for (const letter of text(cell)) hash = Math.imul(hash ^ letter.codePointAt(0), 0x01000193);
  return hash;
}

/** The student's copy in the published edition, and whether that is a new edition to them. */
export function update(own, published) {
  const now = Object.fromEntries(published.cells.map((cell) => [name(cell), fingerprint(cell)]));
  const given = own.metadata[GIVEN] ?? now;
  const corrected = JSON.stringify(given) !== JSON.stringify(now);
  const cells = corrected ? merge(own.cells, given, published.cells) : own.cells;
  return [{ ...own, cells, metadata: { ...own.metadata, [GIVEN]: now } }, corrected];
}

function merge(own, given, published) {
  const cells = [...published];
  let place = -1; // a cell of the student's own stays after the one that it followed
  for (const cell of own) {
    const untouched = given[name(cell)] === fingerprint(cell);
    const at = cells.findIndex((other) => name(other) === name(cell) && published.includes(other));
    if (at >= 0) {
      const stays = !untouched || text(cell) === text(cells[at]);
      if (stays) cells[at] = { ...cell, metadata: { ...cell.metadata, ...cells[at].metadata } };
      place = at;
    } else if (!untouched) {
      cells.splice(++place, 0, cell);
    }
  }
  return cells;
}

/** Whether most of the answers in `own` are to this lesson's exercises. */
export function isCopy(own, lesson) {
  const answers = ({ cells }) =>
    cells.map((cell) => cell.metadata?.nbgrader).filter((part) => part?.solution);
  const names = new Set(answers(lesson).map((part) => part.grade_id));
  const shared = answers(own).filter((part) => names.has(part.grade_id));
  return !names.size || shared.length > answers(own).length / 2;
}

/** A file keeps an output as a list of lines, which JupyterLite would show with commas between. */
export function joinLines(notebook) {
  for (const { data = {} } of notebook.cells.flatMap((cell) => cell.outputs ?? [])) {
    for (const [type, value] of Object.entries(data)) {
      if (Array.isArray(value) && !type.endsWith("json")) data[type] = value.join("");
    }
  }
  return notebook;
}

export function readNotebook(json) {
  const notebook = JSON.parse(json);
  const whole = (cell) => cell.cell_type && cell.metadata && cell.source !== undefined;
  return notebook.nbformat === 4 && notebook.metadata && notebook.cells.every(whole) && notebook;
}
