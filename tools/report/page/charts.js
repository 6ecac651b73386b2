// Turns a Chart of page.hpp into a configuration for Chart.js.

// Okabe and Ito's colours, which stay distinct to the colour-blind.
const palette = ['#0072b2', '#009e73', '#d55e00', '#cc79a7', '#e69f00', '#56b4e9', '#888888'];

const shortNumber = value => value.toLocaleString('en', {maximumSignificantDigits: 4});
const exactNumber = value => value.toLocaleString('en', {maximumFractionDigits: 3});
const percentile = nines => `${Number((100 - 100 / 10 ** nines).toFixed(Math.ceil(nines)))}%`;

// Chart.js crowds a logarithmic axis with ticks.
function keepRoundTicks(scale) {
    const leadingDigits = scale.max / scale.min > 1000 ? [1] : [1, 2, 5];
    const round = scale.ticks.filter(
        tick => leadingDigits.includes(Number(tick.value.toExponential(1).split('e')[0])));
    if (round.length > 1) {
        scale.ticks = round;
    }
}

function scaleOf(axis) {
    if (axis.scale === 'time') {
        return timeScaleOf(axis);
    }
    const scale = {
        type: 'linear',
        title: {display: axis.title !== '', text: axis.title},
        ticks: {maxRotation: 0, autoSkipPadding: 12, callback: exactNumber},
    };
    if (axis.scale === 'logarithmic') {
        scale.type = 'logarithmic';
        scale.afterBuildTicks = keepRoundTicks;
        scale.ticks = {maxRotation: 0, callback: shortNumber};
    } else if (axis.scale === 'percentile') {
        scale.ticks = {maxRotation: 0, stepSize: 1, callback: percentile};
    }
    return scale;
}

// The colour goes by position, so that a series has the same one in every report.
function datasetOf(series, position, chart) {
    const colour = series.style === 'dashes' ? palette.at(-1) : palette[position % palette.length];
    const dots = series.style === 'dots' || series.points.length === 1;
    // A logarithmic axis has no zero, and a log's durations have no digits below this.
    const least = chart.y.scale === 'logarithmic' ? 0.001 : 0;
    return {
        label: series.name,
        data: series.points.map(({x, y}) => ({x, y: Math.max(y, least)})),
        borderColor: colour,
        backgroundColor: series.style === 'area' ? `${colour}30` : colour,
        borderWidth: dots ? 0 : series.points.length > 800 ? 1 : 1.75,
        borderDash: series.style === 'dashes' ? [5, 4] : [],
        fill: series.style === 'area',
        showLine: !dots,
        pointRadius: !dots ? 0 : series.points.length > 200 ? 1.5 : 3,
        order: dots ? -1 - position : 0,
    };
}

function plotOf(chart, datasets) {
    const describeX = {percentile, time: seconds => describeTime(chart.x, seconds)}[chart.x.scale] ??
                      exactNumber;
    const [min, max] = chart.x.range;
    const bounds = chart.x.scale === 'logarithmic' ? 'data' : 'ticks';
    const x = {bounds, ...scaleOf(chart.x), min, max};
    const y = {...scaleOf(chart.y), beginAtZero: chart.y.scale === 'linear'};
    if (chart.y.title === '%') {
        y.max = 100;
    }
    // A level line has no point within a zoomed stretch, and would drop off the chart.
    const levels = chart.series.filter(({style}) => style === 'dashes').flatMap(each => each.points);
    y.suggestedMax = levels.length > 0 ? Math.max(...levels.map(point => point.y)) : undefined;
    const callbacks = {
        title: ([item]) => `${chart.x.title}: ${describeX(item.parsed.x)}`,
        label: item => `${item.dataset.label}: ${exactNumber(item.parsed.y)} ${chart.y.title}`,
    };
    return {
        type: 'scatter',
        data: {datasets},
        options: {
            scales: {x, y},
            interaction: {mode: 'nearest', intersect: false},
            plugins: {tooltip: {callbacks}},
        },
    };
}

function barsOf(chart, datasets) {
    for (const dataset of datasets) {
        const points = dataset.data;
        dataset.data = chart.bars.map((_, row) => points.find(({y}) => y === row)?.x ?? null);
        dataset.order = 0;
    }
    const shortened = name => (name.length > 30 ? `${name.slice(0, 29)}\u2026` : name);
    const ticks = {autoSkip: false, font: {size: 11}, callback: row => shortened(chart.bars[row])};
    return {
        type: 'bar',
        data: {labels: chart.bars, datasets},
        options: {
            indexAxis: 'y',
            maxBarThickness: 24,
            scales: {x: scaleOf(chart.x), y: {stacked: true, grid: {display: false}, ticks}},
        },
    };
}

function drawChart(canvas, chart) {
    const datasets = chart.series.map((series, position) => datasetOf(series, position, chart))
                         .filter(dataset => dataset.data.length > 0);
    const plot = new Chart(canvas, (chart.bars.length > 0 ? barsOf : plotOf)(chart, datasets));
    if (isOverTime(chart)) {
        enableZoom(plot);
    }
}

const theme = getComputedStyle(document.body);
Chart.defaults.animation = false;
Chart.defaults.maintainAspectRatio = false;
Chart.defaults.color = theme.getPropertyValue('--faint');
Chart.defaults.borderColor = theme.getPropertyValue('--rule');
Chart.defaults.font.family = theme.fontFamily;
Object.assign(Chart.defaults.plugins.legend.labels, {
    boxWidth: 10,
    boxHeight: 10,
    sort: (first, second) => first.datasetIndex - second.datasetIndex,
});
