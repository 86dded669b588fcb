//! The pack `cwtools` on real rules and mods. `TRW_STELLARIS` names their folder.
