import sys


def main() -> None:
    try:
        from corefsum import cli  # Ctrl-C may come while this is imported

        cli.main()
    except KeyboardInterrupt:
        sys.exit(130)


if __name__ == "__main__":
    main()
