// Lays out a Page of page.hpp. Its strings only ever become text nodes, never markup.

function element(selector, ...children) {
    const [tag, ...classes] = selector.split('.');
    const node = document.createElement(tag);
    node.classList.add(...classes);
    node.append(...children);
    return node;
}

function factOf({label, value}) {
    return element('div', element('dt', label), element('dd', value));
}

// A browser would break a line after a flag's hyphen.
function withWholeFlags(text) {
    return text.split(/(-X[\w:+=]+)/).map((part, index) => (index % 2 ? element('code', part) : part));
}

function findingOf({title, evidence, flags, advice}) {
    return element('section.card', element('h2', title), element('p', evidence),
                   element('p', 'Try ', element('strong', ...withWholeFlags(flags)), '. ',
                           ...withWholeFlags(advice)));
}

const isOverTime = chart => ['time', 'events'].includes(chart.x.scale);

function chartOf(chart) {
    const card = element('section.card', element('h2', chart.title));
    if (chart.series.every(series => series.points.length === 0)) {
        card.append(element('p.plot.faint', chart.if_empty));
        return card;
    }
    const canvas = element('canvas');
    canvas.setAttribute('role', 'img');
    canvas.setAttribute('aria-label', chart.title);
    card.append(element('p.faint', chart.caption), element('div.plot', canvas));
    // It can take its size only once it is in the document.
    queueMicrotask(() => drawChart(canvas, chart));
    return card;
}

function tableOf({title, rows}) {
    const rowOf = (cells, index) =>
        element('tr', ...cells.map(cell => element(index === 0 ? 'th' : 'td', cell)));
    return element('section.card', element('h2', title), element('table', ...rows.map(rowOf)));
}

const page = JSON.parse(document.getElementById('data').textContent);
document.title = `${page.title}: ${page.subtitle}`;
document.querySelector('main').append(
    element('header', element('h1', page.title), element('span.faint', page.subtitle)),
    element('dl.card', ...page.facts.map(factOf)),
    element('div.grid.findings', ...page.findings.map(findingOf)),
    element('div', ...page.notes.map(note => element('p.faint', note))),
    element('div.charts.over-time', ...page.charts.filter(isOverTime).map(chartOf)),
    element('div.grid.charts', ...page.charts.filter(chart => !isOverTime(chart)).map(chartOf)),
    element('div.grid.tables', ...page.tables.map(tableOf)));
