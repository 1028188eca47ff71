package net.minecraft.world.level.storage;

import net.minecraft.core.RegistryAccess;
import net.minecraft.nbt.CompoundTag;
import net.minecraft.util.ProblemReporter;
import standin.nbt.Compound;

public final class TagValueOutput {
  private final CompoundTag tag = new CompoundTag(new Compound());

  public static TagValueOutput createWithContext(ProblemReporter reporter, RegistryAccess registries) {
    return new TagValueOutput();
  }

  public CompoundTag buildResult() {
    return tag;
  }
}
