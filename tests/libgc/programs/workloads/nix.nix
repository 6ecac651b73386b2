# Nix's thunks, sets, strings and coroutines. It calls a source filter on a coroutine's stack while
# it copies the folder to the store, so collections there meet a stack pointer outside the thread's.
with builtins;
let
  scale = fromJSON (getEnv "WORKLOAD_SCALE");

  mod = a: b: a - a / b * b;
  sum = foldl' add 0;
  range = genList (n: n);
  digest = value: hashString "md5" (toJSON value);

  tree = depth: n:
    if depth == 0 then { text = "leaf-${toString n}"; numbers = range (mod n 7); }
    else { left = tree (depth - 1) (n + 1); right = tree (depth - 1) (n + 2); };
  weigh = node:
    if node ? text then stringLength node.text + sum node.numbers
    else weigh node.left + weigh node.right;
  churn = count: sum (genList (n: weigh (tree 4 n)) count);

  # These thunks are old by the time that they are overwritten with new values.
  table = listToAttrs (genList (n: {
    name = "entry${toString n}";
    value = {
      own = tree 2 n;
      total = weigh table."entry${toString n}".own
        + (if n == 0 then 0 else table."entry${toString (n / 2)}".total);
    };
  }) (100 * scale));

  recurse = depth:
    let held = tree 1 depth;
    in if depth == 0 then 0 else weigh held + recurse (depth - 1) + weigh held;

  words = filter isString (split " +" (toString (genList (n: mod (n * 7919) 1009) (100 * scale))));

  copy = n: baseNameOf (path {
    name = "copy${toString n}";
    path = /. + getEnv "WORKLOAD_INPUT";
    filter = file: _: mod (churn (2 * scale) + n + stringLength (baseNameOf file)) 2 == 0;
  });
in
[
  (length (attrNames table))
  (churn (60 * scale))
  (digest table)
  (recurse (20 * scale))
  (digest (mapAttrs (_: length) (groupBy (substring 0 2) (sort lessThan words))))
  (digest (fromJSON (toJSON (genList (tree 3) (10 * scale)))))
  (sum (genList (n: if (tryEval (assert mod (churn 1 + n) 3 == 0; n)).success then n else 0)
    (10 * scale)))
  (genList copy 3)
  (digest table)
]
