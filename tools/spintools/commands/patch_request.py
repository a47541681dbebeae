"""The first stages of tools/patch: from its command line to the changes that are to be measured."""

import contextlib
import dataclasses
import os
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Optional

from spintools.analyse import files
from spintools.build.builds import BaseBuild, BuildOptions, PatchedBuild
from spintools.build.toolchain import Toolchain, toolchain_for
from spintools.intake.apply import apply_series
from spintools.intake.change import Change
from spintools.intake.series import read_series
from spintools.intake.tree import Tree, open_tree
from spintools.intake.uncommitted import working_tree_change
from spintools.plan import needs
from spintools.plan.choice import NothingToMeasure
from spintools.plan.handover import Heading
from spintools.plan.named_rows import NamedRows, rows_named_for_patch
from spintools.plan.option_rules import show_help
from spintools.plan.options import Options, read_options
from spintools.servers.cluster import check_setting
from spintools.system import packages
from spintools.system.arguments import Arguments, read_arguments
from spintools.system.console import Failure, printable, say, some_of, without_paths
from spintools.system.stopwatch import Stopwatch

# spinbench has room for this many beside the base.
_MOST_VERSIONS = 8


@dataclass(frozen=True)
class Request:
    options: Options
    named: NamedRows
    build_options: BuildOptions
    settings: list[list[str]]  # of the base, and of each version
    settings_differ: bool
    names: list[str]  # of the versions
    changes: list[Change]
    cpus: list[Toolchain]  # that were asked for
    heading: Heading
    stopwatch: Stopwatch

    @property
    def side_count(self) -> int:
        return 1 + len(self.names)

    def changed_paths(self) -> list[str]:
        return sorted({path for change in self.changes for path in change.paths()})

    def describe_changes(self, with_changed_code: Collection[str] = ()) -> str:
        """Names the files whose machine code has changed, if any of the patch's own has."""
        paths, hashes = self.changed_paths(), ", ".join(change.identity() for change in self.changes)
        named = [path for path in paths if path in with_changed_code] or paths
        rest = len(paths) - len(named)
        return some_of(named) + f", beside {rest} other file{'s' * (rest > 1)}" * bool(rest) + f" (hash {hashes})"

    def builds_on(self, base: BaseBuild, held: contextlib.ExitStack) -> list[PatchedBuild]:
        """Of each version.  They and the base are ours to fill for as long as "held" lasts."""
        names = self.names if self.names[1:] else ["the patched server"]
        versions = [PatchedBuild(base, change, name) for name, change in zip(names, self.changes)]

        # Every run takes these locks in the same order, and two versions may be the same build.
        for each in [base, *sorted({each.key: each for each in versions}.values(), key=lambda each: each.key)]:
            held.enter_context(each.entry.filling(each.name))
        return versions


def read_own_options(words: list[str], help_text: Optional[str]) -> Arguments:
    arguments = read_arguments(
        words, ["--tree", "--base", "--configure", "--cflags", "--arch", "-a", "-c"], ["--show-diff", "--clear-cache"]
    )
    if arguments.wants_help():
        show_help(help_text, "patch")
    return arguments


@dataclass
class Version:
    patches: list[str] = field(default_factory=list)  # none stands for the uncommitted changes
    settings: list[str] = field(default_factory=list)


def split_into_versions(operands: Sequence[str]) -> list[Version]:
    """A -b is for the version that it follows.  Before any patch, it is for all."""
    versions = [Version()]
    for_all: list[str] = []
    words = iter(operands)
    for word in words:
        if word == "--vs":
            versions.append(Version())
        elif word == "-b":
            own = versions[-1].settings if versions[1:] or versions[0].patches else for_all
            own.append(check_setting(next(words, "")))
        else:
            versions[-1].patches.append(word)
    if not all(version.patches or version.settings for version in versions[1:]):
        raise Failure("--vs must be followed by a patch, or by -b for the same patch with another setting")
    if len(versions) > _MOST_VERSIONS:
        raise Failure(f"at most {_MOST_VERSIONS} versions can be measured together")
    for before, version in zip([Version(), *versions], versions):
        version.patches = version.patches or before.patches
        version.settings[:0] = for_all
    return versions


def names_of(versions: Sequence[Version]) -> list[str]:
    """Versions of one patch go by their settings' values."""
    if versions[1:] and all(version.patches == versions[0].patches for version in versions):
        values = [",".join(each.partition("=")[2] for each in version.settings) or "default" for version in versions]
        if len(set(values)) == len(values):
            return version_names([[without_paths(value).replace("/", "")] for value in values])
    return version_names([version.patches for version in versions])


def version_names(versions: Sequence[Sequence[str]]) -> list[str]:
    """Short and different: the names of the files, or else their leading "v3" and the like."""
    names = [Path(patches[0]).name if patches else "uncommitted" for patches in versions]
    stems = [printable(re.sub(r"(\.(patch|diff|mbox|eml|txt|tar|zip|[gx]z|bz2|zst))+$", "", name)) for name in names]
    shared_words = re.sub(r"[^-_.]*$", "", os.path.commonprefix(stems))
    tails = [stem.removeprefix(shared_words) for stem in stems]
    for short in (stems, [re.split(r"[-_]", stem)[0] for stem in stems], [tail[:16] for tail in tails]):
        if len(stems) == 1 or (len(set(short)) == len(short) and all(0 < len(name.encode()) <= 16 for name in short)):
            return short
    return [f"{number}:{stem[:8]}" for number, stem in enumerate(stems, 1)]


def _read_change(base: Tree, patches: list[str]) -> Change:
    change = apply_series(base, read_series(patches)) if patches else working_tree_change(base)
    change.left_out += [f"{path}, as {why}" for path, why in files.without_effect(change.paths()).items()]
    if change.left_out:
        say(f"left out: {some_of(change.left_out)}")
    return change


def _repeated(arguments: Arguments, operands: Sequence[str], base: Tree, cflags: str) -> list[str]:
    """The command for the report, which names no folder.  A setting's value may be a path too."""
    own = [(name, value) for name, value in arguments.options if name in ("--configure", "--arch", "-a", "-c")]
    options = [("--base", base.revision), *own, ("--cflags", cflags)]
    words = [
        "tools/patch",
        "--tree",
        "DIR",
        *(w for name, text in options if text for w in (name, without_paths(text))),
    ]
    for before, word in zip(["", *operands], operands):
        words.append(re.sub(r"=.*/.*", "=...", word) if before == "-b" else Path(word).name or word)
    return words


def read_request(arguments: Arguments) -> Request:
    stopwatch = Stopwatch()
    custom_path = [f"--with={os.environ['CUSTOM_PATH']}"] if os.environ.get("CUSTOM_PATH") else []
    options = read_options("patch", [*custom_path, *arguments.passed_on()], kept=("--vs", "-b"))
    if options.counts_only and (options.profiles or "--fail-if-slower" in options.for_spinbench):
        raise Failure("--counts-only times nothing, so it does not go with --profile or --fail-if-slower")
    versions = split_into_versions(options.operands)
    options = dataclasses.replace(options, instances=needs.instances_for(options, 1 + len(versions)))
    named = rows_named_for_patch(options)
    shared = [check_setting(setting) for setting in arguments.all("-c")]
    own = [[check_setting(setting) for setting in arguments.all("-a")], *(version.settings for version in versions)]
    if arguments.has("--show-diff") and len(versions) > 1:
        raise Failure("--show-diff takes one version of a patch")
    cpus = list(dict.fromkeys(toolchain_for(name) for names in arguments.all("--arch") for name in names.split(",")))
    if not arguments.has("--tree"):
        raise Failure("--tree is needed; try --help")
    packages.need_commands({"git": "git"})
    base = open_tree(arguments.last("--tree"), arguments.last("--base"))
    needs.require_programs(options)

    cflags, names = arguments.last("--cflags", os.environ.get("CFLAGS", "")), names_of(versions)
    heading = Heading(_repeated(arguments, options.operands, base, cflags))
    heading.more["patch_name"] = None if names[1:] else names[0]
    for side, settings in zip(["the base", *(names if names[1:] else ["the patch"])], own):
        heading.about.update({f"Set on {side}": without_paths(", ".join(settings))} if settings else {})
    changes = [_read_change(base, version.patches) for version in versions]
    build_options, by_side = BuildOptions(cflags, arguments.all("--configure")), [shared + each for each in own]
    request = Request(options, named, build_options, by_side, any(own), names, changes, cpus, heading, stopwatch)
    heading.about.update(_describe(request))
    return request


def require_change_to_server(request: Request) -> None:
    if not request.changed_paths():
        raise NothingToMeasure("The patched tree is the same as the base.")
    if not files.in_the_server(request.changed_paths()):
        raise NothingToMeasure("The patch changes no file that goes into the server, as built with make.")


def as_diff(request: Request) -> bytes:
    if not request.changes[0].files:
        say("the diff is empty: the patched tree is the same as the base")
    return request.changes[0].as_diff()


def _sources(request: Request) -> dict[str, str]:
    changes = request.changes
    if len(changes) == 1:
        sources = changes[0].sources or ["none"]
        return {f"Patch {number}" if sources[1:] else "Patch": text for number, text in enumerate(sources, 1)}
    if not any("(" in text for change in changes for text in change.sources):
        # With no subjects to quote, they fit on one line.
        return {"Patches": "; ".join(", ".join(change.sources) or "none" for change in changes)}
    about = {}
    for number, (name, change) in enumerate(zip(request.names, changes), 1):
        sources = change.sources or ["none"]
        more = f" and {len(sources) - 1} more" if len(sources) > 1 else ""
        about[f"Patch {number}"] = f"{'' if sources[0].startswith(name) else f'{name}, '}{sources[0]}{more}"
    return about


def _describe(request: Request) -> dict[str, str]:
    """What the patches are, and which files they change."""
    paths = request.changed_paths()
    about = {"Base": request.changes[0].base.describe(), **_sources(request)}
    if paths:
        about["Changes"] = request.describe_changes()
    if left_out := [each for change in request.changes for each in change.left_out]:
        about["Left out"] = "; ".join(dict.fromkeys(left_out))
    if files.in_the_server(paths):
        about["Built with"] = without_paths(request.build_options.describe())
    return about
