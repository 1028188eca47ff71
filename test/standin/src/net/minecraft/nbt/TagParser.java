package net.minecraft.nbt;

import com.mojang.brigadier.StringReader;
import standin.command.SnbtReader;

public final class TagParser {
  public static TagParser create(NbtOps operations) {
    return new TagParser();
  }

  public CompoundTag parseAsArgument(StringReader reader) {
    return new CompoundTag(SnbtReader.parseCompound(reader.getRemaining()));
  }
}
