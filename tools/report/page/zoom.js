// Dragging across a chart over time zooms all such charts to that stretch.

const zoomable = [];
const zoomOut = Object.assign(document.createElement('button'), {
    className: 'zoom-out',
    textContent: 'Show the whole log',
    hidden: true,
    onclick: () => zoomTo(),
});

// With no arguments, goes back to the whole log.
function zoomTo(min, max) {
    for (const {plot, whole} of zoomable) {
        Object.assign(plot.options.scales.x, min === undefined ? whole : {min, max});
        plot.update();
    }
    zoomOut.hidden = min === undefined;
}

function enableZoom(plot) {
    const {canvas} = plot;
    const {min, max} = plot.options.scales.x;
    if (zoomable.push({plot, whole: {min, max}}) === 1) {
        canvas.parentElement.previousElementSibling.append(' Drag to zoom.');
        document.body.append(zoomOut);
    }

    const band = Object.assign(document.createElement('div'), {className: 'band', hidden: true});
    canvas.after(band);
    canvas.classList.add('zoomable');
    const pixelOf = event =>
        Math.min(Math.max(event.offsetX, plot.chartArea.left), plot.chartArea.right);
    let start = null;
    const stretchTo = event => [start, pixelOf(event)].sort((first, second) => first - second);
    const stopDragging = () => {
        start = null;
        band.hidden = true;
    };

    canvas.addEventListener('pointerdown', event => {
        // Above the plot is the legend, which takes clicks of its own.
        if (event.button === 0 && event.offsetY >= plot.chartArea.top) {
            start = pixelOf(event);
            canvas.setPointerCapture(event.pointerId);
        }
    });
    canvas.addEventListener('pointermove', event => {
        if (start !== null) {
            const [left, right] = stretchTo(event);
            const {top, height} = plot.chartArea;
            band.style.cssText =
                `left: ${left}px; width: ${right - left}px; top: ${top}px; height: ${height}px`;
            band.hidden = false;
        }
    });
    canvas.addEventListener('pointerup', event => {
        if (start !== null) {
            const [left, right] = stretchTo(event);
            const [from, to] = [left, right].map(pixel => plot.scales.x.getValueForPixel(pixel));
            // A hand moves a little in a click, and a log has no times finer than a millisecond.
            if (right - left > 4 && to - from >= 0.002) {
                zoomTo(from, to);
            }
        }
        stopDragging();
    });
    canvas.addEventListener('pointercancel', stopDragging);
    canvas.addEventListener('dblclick', () => zoomTo());
}
