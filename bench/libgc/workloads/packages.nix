# A package collection in the style of nixpkgs: a fixed point with overlays, from which many
# machines are configured. Forcing the collection's thunks is what changes the old data.
with builtins;
let
  packageCount = 50000;
  machineCount = 400;

  mod = a: b: a - a / b * b;
  pick = seed: limit: mod (mod (seed * 48271 + 11) 2147483647 * 16807) limit;
  nameOf = number: "package-${toString number}";
  fix = f: let self = f self; in self;
  extend = base: overlay: self: let super = base self; in super // overlay self super;
  makeOverridable = f: arguments:
    f arguments // { override = changes: makeOverridable f (arguments // changes); };

  mkPackage = { pname, version, inputs, features, debug ? false }:
    let
      name = "${pname}-${version}";
      configureFlags = map (feature: "--enable-${feature}") features
        ++ map (input: "--with-${input.pname}=${input.outPath}") inputs
        ++ (if debug then [ "--debug" ] else [ ]);
      environment = {
        inherit name configureFlags;
        PATH = concatStringsSep ":" (map (input: "${input.outPath}/bin") inputs);
      };
    in {
      inherit pname version name inputs environment;
      outPath = "/store/${substring 0 32 (hashString "sha256" (toJSON environment))}-${name}";
      meta = { description = "The ${pname} library"; platforms = [ "x86_64-linux" ]; };
    };

  base = self: listToAttrs (genList (number: {
    name = nameOf number;
    value = makeOverridable mkPackage {
      pname = nameOf number;
      version = "${toString (pick number 9)}.${toString (pick number 31)}";
      features = genList (i: "feature${toString (pick (number + i) 50)}") (1 + pick number 5);
      # Depending on much earlier packages alone keeps closures to the usual tens of members.
      inputs = if number < 20 then [ ]
        else genList (i: self.${nameOf (pick (number * 4 + i) (number / 12))}) 3;
    };
  }) packageCount);

  debugOverlay = offset: self: super: listToAttrs (genList (i: rec {
    name = nameOf (i * 50 + offset);
    value = super.${name}.override { debug = true; };
  }) (packageCount / 50));

  packages = fix (foldl' extend base (genList debugOverlay 3));

  closureOf = roots:
    let entry = package: { key = package.name; inherit package; };
    in map (each: each.package) (genericClosure {
      startSet = map entry roots;
      operator = each: map entry each.package.inputs;
    });

  serviceModule = package: {
    units.${package.pname} = {
      description = package.meta.description;
      start = "${package.outPath}/bin/${package.pname}";
      after = map (input: "${input.pname}.service") package.inputs;
    };
    environment.${replaceStrings [ "-" ] [ "_" ] package.pname} = package.version;
  };

  merge = zipAttrsWith (_: values: if isAttrs (head values) then merge values else head values);

  machine = number:
    let
      chosen = genList (i: packages.${nameOf (pick (number * 101 + i) packageCount)}) 40;
      tuned = map (package: package.override { features = [ "host${toString number}" ]; }) chosen;
    in merge (map serviceModule (closureOf tuned));

  digest = foldl' (sum: text: hashString "md5" (sum + text)) "";
  collection = digest (map (package: package.outPath) (attrValues packages));
  machines = foldl' (sum: number: digest [ sum (toJSON (machine number)) ]) ""
    (genList (number: number) machineCount);
in
{ inherit collection machines; }
