import { bucketStart, FIRST, textOf } from './naive-times.js';
import {
  byCodePoint,
  declaresList,
  exactSum,
  isMap,
  isNumeric,
  itemsOf,
  jsonOf,
  keysOf,
  orderOf,
  reached,
  sign,
  timeOf,
  uniqueValues,
} from './naive-values.js';

function valueAt(value, keys) {
  if (keys.length === 0) return value;
  if (Array.isArray(value)) return reached(value, keys);
  return isMap(value) && Object.hasOwn(value, keys[0])
    ? valueAt(value[keys[0]], keys.slice(1))
    : null;
}

export function groupValues(kind, object, keys, unwind) {
  if (unwind) {
    const values = uniqueValues(reached(object, keys), []);
    return values.length > 0 ? values : [null];
  }
  const value = valueAt(object, keys);
  const empty = ['null', '[]', '{}'].includes(jsonOf(value));
  return [empty ? (declaresList(kind, keys) ? [] : null) : value];
}

function aggregate(members, { aggregation_value_field: field, aggregation_operator: operator }) {
  const numbers = field
    ? members
        .flatMap((object) => reached(object, keysOf(field)))
        .filter(isNumeric)
        .map(Number)
    : [];
  if (numbers.length === 0) return {};
  const sum = exactSum(numbers);
  const results = {
    sum,
    avg: sum / numbers.length,
    min: Math.min(...numbers),
    max: Math.max(...numbers),
  };
  return { aggregation_value: { value: results[operator || 'sum'] + 0 } };
}

/** `counted` differs from `members` in a cumulative bucket. */
function groupOf(kind, members, counted, options, uniques) {
  const uniqueAt = (path) => {
    const keys = keysOf(path);
    return uniqueValues(reached(members, keys), orderOf(kind, { keys }));
  };
  const each = (name, paths, result) =>
    itemsOf(paths).length > 0 && {
      [name]: Object.fromEntries(itemsOf(paths).map((path) => [path, result(uniqueAt(path))])),
    };
  return {
    aggregation_count: { count: counted.length },
    ...(options.show_aggregation_uuids && {
      aggregation_uuids: members.map(({ uuid }) => uuid).sort(byCodePoint),
    }),
    ...aggregate(counted, options),
    ...each('unique_counts', uniques.unique_count_paths, (values) => ({ count: values.length })),
    ...each('unique_values', uniques.unique_value_paths, (values) => values),
  };
}

export function gather(objects, keysFor) {
  const groups = new Map();
  for (const object of objects) {
    for (const key of new Set(keysFor(object)))
      if (!groups.get(key)?.push(object)) groups.set(key, [object]);
  }
  return [...groups];
}

export function naiveGroups(kind, objects, group) {
  const keysFor = (object) =>
    itemsOf(group.aggregation_paths)
      .map((path) =>
        groupValues(kind, object, keysOf(path), group.unwind).map((value) => ({
          key: path,
          value,
        })),
      )
      .reduce(
        (heads, entries) => heads.flatMap((head) => entries.map((entry) => [...head, entry])),
        [[]],
      )
      .map(jsonOf);
  let groups = gather(objects, keysFor).sort(([a], [b]) => byCodePoint(a, b));
  if (group.limit)
    groups = groups.sort(([, a], [, b]) => b.length - a.length).slice(0, group.limit);
  return Object.fromEntries(
    groups.map(([key, members]) => [key, groupOf(kind, members, members, group, group)]),
  );
}

export function naiveBuckets(kind, objects, options, uniques, now) {
  const [start, end] = [timeOf(options.start_time) ?? FIRST, timeOf(options.end_time) ?? now];
  const unit = (options.interval || 'DAY')
    .split('_')
    .at(-1)
    .toLowerCase()
    .replace('unspecified', 'day');
  const startsFor = (object) =>
    itemsOf(options.aggregation_paths)
      .flatMap((path) => reached(object, keysOf(path)).map(timeOf))
      .filter((time) => time !== undefined && start <= time && time <= end)
      .map((time) => bucketStart(time, unit, options.group_size || 1));
  const buckets = gather(objects, startsFor).sort(([a], [b]) => sign(a, b));
  return Object.fromEntries(
    buckets.map(([time, members], i) => {
      const counted =
        options.mode === 'sum' ? buckets.slice(0, i + 1).flatMap(([, all]) => all) : members;
      const key = `"${textOf(time)}"`;
      return [key, groupOf(kind, members, counted, options, uniques)];
    }),
  );
}
