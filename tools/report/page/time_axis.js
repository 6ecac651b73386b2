// Labels an axis of seconds with clock times if the log has dates, and else with durations.

const minute = 60;
const hour = 60 * minute;
const day = 24 * hour;
const roundSteps = [
    0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30,
    ...[1, 2, 5, 10, 15, 30].map(count => count * minute),
    ...[1, 2, 3, 6, 12].map(count => count * hour),
    ...[1, 2, 7, 14, 28, 91, 364].map(count => count * day),
];

// Such as "19 h 54 min".
function duration(seconds) {
    let millis = Math.round(Math.abs(seconds) * 1000);
    const parts = [];
    for (const [unit, name] of [[day, 'd'], [hour, 'h'], [minute, 'min']]) {
        if (millis >= unit * 1000) {
            parts.push(`${Math.floor(millis / unit / 1000)} ${name}`);
            millis %= unit * 1000;
        }
    }
    if (millis > 0 || parts.length === 0) {
        parts.push(`${millis / 1000} s`);
    }
    return (seconds < 0 ? '-' : '') + parts.join(' ');
}

// What to add to a place on the axis to get the reading of the log's clock.
function clockOffset(axis, seconds) {
    const setting = axis.clock.findLast(({x}) => x <= seconds) ?? axis.clock[0];
    return setting ? setting.y - setting.x : 0;
}

// The log's zone is already in the reading, so the browser's must not be applied.
function dateAndTime(axis, seconds) {
    const date = new Date(Math.round((seconds + clockOffset(axis, seconds)) * 1000));
    return (date.toJSON() ?? 'T').replace('Z', '').split('T');
}

function describeTime(axis, seconds) {
    return axis.clock.length > 0 ? dateAndTime(axis, seconds).join(' ') : duration(seconds);
}

function timeScaleOf(axis) {
    const pixelsPerLabel = 85;
    let step = 1;
    const afterBuildTicks = scale => {
        const least = (scale.max - scale.min) * pixelsPerLabel / Math.max(scale.maxWidth, 200);
        step = roundSteps.find(each => each >= least) ?? least;
        const offset = clockOffset(axis, scale.min);
        const first = Math.ceil((scale.min + offset) / step) * step - offset;
        const count = Math.floor((scale.max - first) / step) + 1;
        scale.ticks = Array.from({length: count}, (_, index) => ({value: first + index * step}));
    };
    const callback = (seconds, index, ticks) => {
        if (axis.clock.length === 0) {
            return duration(seconds);
        }
        const [date, time] = dateAndTime(axis, seconds);
        const shown = time.slice(0, step >= minute ? 5 : step >= 1 ? 8 : 12);
        const newDay = index === 0 || date !== dateAndTime(axis, ticks[index - 1].value)[0];
        return newDay ? [shown, date] : shown;
    };
    return {type: 'linear', bounds: 'data', afterBuildTicks, ticks: {maxRotation: 0, callback}};
}
