// Draws the JSON of flame_graph.cpp, below the facts that content.js has laid out. Names only ever
// become text, never markup.

const {compares, names, frames} = JSON.parse(document.getElementById('graph').textContent);

// `index` is the Measure of amounts.hpp.
const measures = [
    {title: 'Bytes in use', index: 3, words: sizeWords},
    {title: 'Objects in use', index: 2, words: countWords},
    {title: 'Bytes allocated', index: 1, words: sizeWords},
    {title: 'Objects allocated', index: 0, words: countWords},
];
// Without a base, all that there is counts as grown.
const parts = ['grown', 'shrunk', 'same'];
const rowPixels = 20;
const leastPixels = 1.5;
const leastLabelPixels = 24;

function countWords(count) {
    return count.toLocaleString('en');
}

function sizeWords(bytes) {
    const power = Math.min(Math.floor(Math.log2(Math.max(bytes, 1)) / 10), 4);
    return power === 0 ? `${bytes} B` : `${(bytes / 1024 ** power).toFixed(1)} ${' kMGT'[power]}B`;
}

const root = d3.stratify()
    .id((frame, index) => index)
    .parentId((frame, index) => (index === 0 ? null : frame.parent))(frames);
const nameOf = node => names[node.data.name];
const percentOfAll = value => `${(100 * value / root.value).toFixed(1)}%`;
// By name, so that a frame keeps its place from one measure to the next.
root.sort((a, b) => nameOf(a).label.localeCompare(nameOf(b).label));
let zoomed = root;

function control(tag, label, properties, ...children) {
    return Object.assign(element(tag, ...children), {ariaLabel: label}, properties);
}

const measureChoice = control('select', 'Measure', {onchange: layOut},
                              ...measures.map(({title}) => element('option', title)));
const showsSame = control('input', 'Show what is unchanged', {type: 'checkbox', onchange: layOut});
const search = control('input', 'Search', {type: 'search', placeholder: 'Search', oninput: draw});
const zoomOut = control('button', 'Zoom out', {onclick: () => zoomTo(root)}, 'Zoom out');
const matches = element('span.faint.matches');
const graph = element('div.frames');
const details = element('p.details');

const measure = () => measures[measureChoice.selectedIndex];

function layOut() {
    for (const part of parts) {
        root.sum(frame => frame[part]?.[measure().index] ?? 0).each(node => {
            node[part] = node.value;
        });
    }
    const shownParts = showsSame.checked ? parts : ['grown', 'shrunk'];
    root.sum(frame => shownParts.reduce((sum, part) => sum + (frame[part]?.[measure().index] ?? 0), 0));
    d3.partition()(root);
    zoomTo(zoomed.ancestors().find(node => node.value > 0) ?? root);
}

function zoomTo(node) {
    zoomed = node;
    zoomOut.disabled = node === root;
    draw();
    describe(node);
}

function amountWords({value, grown, shrunk, same}) {
    const {words} = measure();
    if (!compares) {
        return `${words(value)}, ${percentOfAll(value)}`;
    }
    return `${words(shrunk + same)} to ${words(grown + same)}: ` +
           `${words(grown)} more in some stacks, ${words(shrunk)} less in others`;
}

function describe(node) {
    details.replaceChildren(...(root.value === 0 ? [] :
        [element('strong', amountWords(node)), element('br'), nameOf(node).full]));
}

// Marks the frames that the search finds, and counts each stack once, however many it has.
function markMatches() {
    const wanted = search.value.toLowerCase();
    const found = names.map(({full}) => wanted !== '' && full.toLowerCase().includes(wanted));
    let total = 0;
    root.eachBefore(node => {
        node.found = node !== root && found[node.data.name];
        node.underFound = node.parent !== null && (node.parent.found || node.parent.underFound);
        total += node.found && !node.underFound ? node.value : 0;
    });
    // In a comparison a width is growth and shrinkage together, which is no amount to quote.
    const amount = compares ? `${percentOfAll(total)} of the whole graph`
                            : `${measure().words(total)}, ${percentOfAll(total)}`;
    matches.textContent = wanted === '' ? '' : total === 0 ? 'No match' : `Found ${amount}`;
}

function backgroundOf(node) {
    if (node.found) {
        return 'var(--found)';
    }
    if (compares) {
        const grown = 100 * node.grown / node.value;
        const changed = grown + 100 * node.shrunk / node.value;
        return `linear-gradient(to right, var(--grown) ${grown}%, var(--shrunk) ${grown}% ${changed}%, ` +
               `var(--same) ${changed}%)`;
    }
    // The hue means nothing: it sets a function apart from its neighbours.
    const hue = 22 + node.data.name * 13 % 30;
    return {function: `hsl(${hue} 90% 74%)`, type: 'var(--type)', omitted: 'var(--same)'}[node.data.kind];
}

function boxOf(node, left, width, pixels) {
    const box = element(`button.frame.${node.data.kind}`,
                        width * pixels < leastLabelPixels ? '' : nameOf(node).label);
    box.classList.toggle('caller', node.depth < zoomed.depth);
    box.ariaLabel = nameOf(node).label;
    box.title = `${nameOf(node).label}\n${amountWords(node)}`;
    Object.assign(box.style, {left: `${100 * left}%`, width: `${100 * width}%`,
                              top: `${node.depth * rowPixels}px`, background: backgroundOf(node)});
    box.onclick = () => zoomTo(node);
    box.onmouseenter = box.onfocus = () => describe(node);
    return box;
}

function draw() {
    markMatches();
    if (root.value === 0) {
        graph.replaceChildren(element('p.faint', compares ? 'Nothing has changed by this measure.'
                                                          : 'There is nothing by this measure.'));
        graph.style.height = '';
        return;
    }
    const pixels = graph.clientWidth;
    const span = zoomed.x1 - zoomed.x0;
    const widthOf = node => (node.x1 - node.x0) / span;
    const callers = zoomed.ancestors().slice(1).reverse();
    const inside = zoomed.descendants().filter(node => widthOf(node) * pixels >= leastPixels);
    const boxes = document.createDocumentFragment();
    callers.forEach(node => boxes.append(boxOf(node, 0, 1, pixels)));
    inside.forEach(node => boxes.append(boxOf(node, (node.x0 - zoomed.x0) / span, widthOf(node), pixels)));
    graph.replaceChildren(boxes);
    const deepest = inside.reduce((depth, node) => Math.max(depth, node.depth), 0);
    graph.style.height = `${(deepest + 1) * rowPixels}px`;
}

function keyOf(colour, text) {
    const key = element('span.key', text);
    key.style.background = `var(--${colour})`;
    return key;
}

const comparing = [keyOf('grown', 'Grown'), keyOf('shrunk', 'Shrunk'),
                   element('label', showsSame, ' ', keyOf('same', 'Show what is unchanged'))];
document.querySelector('main > dl').after(element('section.card.flame',
    element('div.controls', element('h2', 'Flame graph'), measureChoice, ...(compares ? comparing : []),
            zoomOut, search, matches),
    element('p.faint', 'Callers are above what they call, and the last frame is the type. ' +
                       'Click a frame to zoom in.'),
    element('div.window', graph), details));
addEventListener('resize', draw);
// Nothing may be in use by the time that a heap ends.
const hasWidth = ({index}) => frames.some(({grown, shrunk}) => grown?.[index] > 0 || shrunk?.[index] > 0);
measureChoice.selectedIndex = Math.max(measures.findIndex(hasWidth), 0);
layOut();
